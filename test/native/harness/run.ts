import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { readRecords } from "@/agent/run/cusan/records";
import { cusanRunner, detectionOf } from "@/agent/run/runners/cusan";
import type { Detection } from "@/agent/run/runners/runner";
import type { Report } from "@/core/schema/report";
import { buildProgram } from "./build";
import { type Program, PROGRAMS, type Variant } from "./labels";

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "cusan-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs a command as the agent does. */
export async function detect(command: string[], env: Record<string, string> = {}, toolArgs: string[] = []) {
  const environment = { ...process.env, ...env };
  const launch = await cusanRunner({ command, toolArgs, environment, scratch: scratchFolder() });
  if ("refused" in launch) throw new Error(launch.refused.message);
  const [file, ...args] = launch.argv;
  const run = await execa(file, args, { env: { ...env, ...launch.env }, reject: false, all: true, timeout: 120_000 });
  return { ...(await launch.collect({ code: run.exitCode ?? null, signal: run.signal ?? null })), output: run.all };
}

/** For each access, the innermost line of the program's own file. */
export function linesOf(report: Report, { source }: Program) {
  return report.accesses.flatMap((_, access) => {
    const frames = report.stacks.filter((stack) => stack.access === access).flatMap((stack) => stack.frames);
    return frames.find(({ file }) => file?.endsWith(relative(PROGRAMS, source)))?.line ?? [];
  });
}

export type Outcome = Detection & { output: string };

/** How the programs were run. */
export interface Way {
  rebuilt: boolean;
  observed: boolean;
}

/** A test for each variant of each program, which holds the outcome of `run` against the labels. */
export function testPrograms(
  programs: Program[],
  way: Way,
  run: (program: Program, variant: Variant) => Promise<Outcome>,
) {
  for (const program of programs) {
    for (const variant of program.variants) {
      if (variant === "racy" && program.host && !way.rebuilt) continue;
      const isUnchecked = program.unproved.includes(variant) && !way.observed;
      const expected = variant === "racy" ? "is reported at its racy lines" : "is clean when fixed";
      test(`${program.name} ${isUnchecked ? `is incomplete when ${variant} and not observed` : expected}`, async () => {
        const { sites, reasons, output } = await run(program, variant);
        if (isUnchecked) {
          expect(sites, output).toEqual([]);
          return expect(new Set(reasons.map(({ code }) => code)), output).toEqual(new Set(["not-instrumented"]));
        }
        expect(reasons, output).toEqual([]);
        if (variant === "fixed") return expect(sites, output).toEqual([]);
        const lines = new Set(sites.flatMap(({ report }) => linesOf(report, program)));
        expect(lines, output).toEqual(new Set(program.racyLines));
        for (const { report } of sites) {
          expect(program.kinds, output).toContain(report.kind);
          expect(report.severity, output).toBe("error");
          expect(report.hint ?? "", output).toContain(program.hint);
        }
      });
    }
  }
}

export async function runProgram(program: Program, variant: Variant, env: Record<string, string> = {}) {
  return detect([...program.launcher, await buildProgram(program)], { ...env, VARIANT: variant });
}

/** What the processes of one run wrote to `folder`. */
export const collectRecords = async (folder: string, exit: Parameters<typeof detectionOf>[1]) =>
  detectionOf(await readRecords(folder), exit);
