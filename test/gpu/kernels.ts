// The programs with races inside kernels run three ways, and each way is scored. See docs/reference/kernels.md.
import { describe, expect, test } from "vitest";
import { groupSites } from "@/core/identity/bugs";
import type { Program, Variant } from "../native/harness/labels";
import { linesOf, type Outcome } from "../native/harness/run";

const LAUNCHERS = {
  exact: ["env", "CUSAN_KERNELS=exact"],
  sample: ["env", "CUSAN_KERNELS=sample"],
  racecheck: ["env", "CUSAN_KERNELS=off", "compute-sanitizer", "--tool", "racecheck"],
};
type Mode = keyof typeof LAUNCHERS;
type Run = (program: Program, variant: Variant) => Promise<Outcome>;

/** Racecheck is slow, and is run only for comparison. */
const MODES: Mode[] = process.env.CUSAN_RACECHECK ? ["exact", "sample", "racecheck"] : ["exact", "sample"];

export const hasProbes = ({ flags }: Program) => flags.includes("--cusan-kernels");

function inMode(program: Program, mode: Mode): Program {
  return { ...program, mode, launcher: [...program.launcher, ...LAUNCHERS[mode]] };
}

export function inEachMode(program: Program) {
  return hasProbes(program) ? MODES.map((mode) => inMode(program, mode)) : [program];
}

/** Whether it reported a race, with both ends if it is exact. One at a line that is not marked fails the test. */
function judge(program: Program, variant: Variant, { sites, reasons, notes, output }: Outcome) {
  const isExact = program.mode === "exact";
  expect(reasons, output).toEqual([]);
  if (isExact) expect(notes.join("\n")).toContain(program.note);
  if (variant === "fixed") expect(sites, output).toEqual([]);
  for (const { report } of sites) {
    const lines = linesOf(report, program);
    expect(report.accesses.length === 2 ? program.kinds : ["unknown-origin-race"], output).toContain(report.kind);
    expect(lines.length, output).toBeGreaterThan(0);
    expect(program.racyLines, output).toEqual(expect.arrayContaining(lines));
  }
  // However many threads race on a line, it is one finding, and a record or two.
  if (program.racyLines.length === 1 && sites.length > 0) {
    expect(
      groupSites(sites).map(({ count }) => count <= 2),
      output,
    ).toEqual([true]);
  }
  return sites.some(({ report }) => !isExact || report.accesses.length === 2);
}

function judgeRacecheck({ output }: Outcome) {
  const hazards = /RACECHECK SUMMARY: (\d+) hazard/.exec(output);
  expect(hazards, output).not.toBeNull();
  return Number(hazards![1]) > 0;
}

const LEAST_FOUND = { exact: 1, sample: 0.9, racecheck: 0 };

export function testKernelPrograms(programs: Program[], run: Run) {
  if (programs.length === 0) return;
  describe.each(MODES)("races inside kernels, by %s", (mode) => {
    const reported = { racy: new Map<string, boolean>(), fixed: new Map<string, boolean>() };
    for (const program of programs) {
      test.each(program.variants)(`${program.name}, %s`, async (variant) => {
        reported[variant].set(program.name, false);
        const outcome = await run(inMode(program, mode), variant);
        reported[variant].set(
          program.name,
          mode === "racecheck" ? judgeRacecheck(outcome) : judge(program, variant, outcome),
        );
      });
    }
    test(`finds at least ${LEAST_FOUND[mode] * 100}% of the racy programs`, () => {
      const missed = [...reported.racy].flatMap(([name, found]) => (found ? [] : name));
      const alarms = [...reported.fixed.values()].filter(Boolean).length;
      const found = reported.racy.size - missed.length;
      console.log(`${mode}: ${found} of ${reported.racy.size} racy, ${alarms} of ${reported.fixed.size} race-free`);
      expect(found, `missed ${missed.join(", ")}`).toBeGreaterThanOrEqual(LEAST_FOUND[mode] * reported.racy.size);
    });
  });
}
