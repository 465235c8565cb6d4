import { formatNumber } from "../base/words";

interface Checked {
  counters?: Record<string, number>;
  settings?: Record<string, string>;
}

/** How CuSan checked the threads of a run's kernels against each other, such as "8 launches exact, 992 sampled". */
export function describeKernelChecks({ counters = {}, settings = {} }: Checked): string | undefined {
  const { launches = 0, graphLaunches = 0, exactLaunches, sampledLaunches = 0 } = counters;
  const mode = settings.kernels;
  if (mode === undefined || mode === "off") {
    return launches + graphLaunches > 0 ? "not checked; --kernels exact looks for races there" : undefined;
  }
  // The first release did not count them.
  if (exactLaunches === undefined) return mode;
  const exact = `${formatNumber(exactLaunches)} ${exactLaunches === 1 ? "launch" : "launches"} exact`;
  return `${exact}, ${formatNumber(sampledLaunches)} sampled (${mode})`;
}
