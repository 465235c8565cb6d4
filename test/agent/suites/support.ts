import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { clears, type Run, takes } from "@/core/evidence/run";
import { gpuNode } from "../support/node";

/** Compiles one of programs/ for the tests around the call, and gives its path. */
export function built(name: string, ...libraries: string[]) {
  const program = { path: "" };
  beforeAll(() => {
    program.path = join(mkdtempSync(join(tmpdir(), "raceboard-suite-")), name);
    execFileSync("g++", [join(import.meta.dirname, "programs", `${name}.cpp`), "-o", program.path, ...libraries]);
  }, 120_000);
  afterAll(() => rmSync(join(program.path, ".."), { recursive: true }));
  return program;
}

/** Runs a suite whose tests do as `acts` says, under a tool that prints its reports well after they have ended. */
export async function runSuite(
  command: string[],
  acts: Record<string, string>,
  options: string[] = [],
  node = gpuNode(),
) {
  node.sanitizer({ lagMs: 30 });
  const RAN = join(node.home, "ran");
  const args = ["run", "--project", "solver", ...options, ...(command.length > 0 ? ["--", ...command] : [])];
  const { exitCode, all } = await node.raceboard(args, { env: { RAN, ...acts } });
  const run = node.lastRun();
  const kernelOf = ({ report }) => report.stacks[0].frames[0].function?.replace(/\(.*/, "");
  return {
    ...{ exitCode, all, run, node },
    /** Those of these tests whose findings the run would close. */
    closes: (...tests: string[]) =>
      tests.filter((name) => {
        const judged = { suite: run.suite, complete: run.reasons.length === 0 } as Run;
        return clears(judged, [name]) && takes(judged, name);
      }),
    tests: Object.fromEntries(run.sites.map((site) => [kernelOf(site), site.tests ?? []])),
    reasons: run.reasons.map(({ message }) => message),
    ran: existsSync(RAN)
      ? readFileSync(RAN, "utf8")
          .replace(/BEFORE|AFTER/g, "")
          .trim()
          .split(/\s+/)
          .join(" ")
      : "",
  };
}
