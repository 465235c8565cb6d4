import { Session } from "node:inspector/promises";

/** V8's own count of the blocks that have run. It sees only code that is loaded after it starts. */
export async function startCoverage(url: string) {
  const session = new Session();
  session.connect();
  await session.post("Profiler.enable");
  await session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });

  /** Each block that was taken, or passed over, since the last call. */
  return async function takeCoverage() {
    const { result } = await session.post("Profiler.takePreciseCoverage");
    const functions = result.find((script) => script.url === url)?.functions ?? [];
    return functions.flatMap(({ ranges }) => ranges.map(({ startOffset, count }) => `${startOffset} ${count > 0}`));
  };
}
