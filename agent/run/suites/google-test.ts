// GoogleTest flushes a line before and after each test.
import { closeSync, openSync, readSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { testedBinary } from "@/agent/shared/programs";
import { type Framework, listing, type Listener, type Program, type Selection } from "./framework";
import type { Outcome } from "./timeline";

const STEP = /\[ {1,7}(RUN|OK|FAILED|SKIPPED) {1,6}\] ([^\s,]+)/;
const HEADER = /\[={10}\] Running (\d+) tests? from/;
const DISABLED = /\[ DISABLED \] (\S+)/;
/** Outside a test, that is of the set-up or the tear-down of a fixture or of the whole program. */
const FAILURE = /^(?:\S+:\d+|unknown file): Failure$/;
const BETWEEN_TESTS = "(a set-up or tear-down)";
const OUTCOMES: Record<string, Outcome> = { OK: "passed", FAILED: "failed", SKIPPED: "skipped" };
const BRIEF = /^(--gtest_brief(=|$)|GTEST_BRIEF=\w*$)/;
const NO_SHARDS = { GTEST_TOTAL_SHARDS: undefined, GTEST_SHARD_INDEX: undefined };

function isScript(file: string): boolean {
  const [descriptor, start] = [openSync(file, "r"), Buffer.alloc(2)];
  readSync(descriptor, start);
  closeSync(descriptor);
  return start.toString() === "#!";
}

export class GoogleTest implements Framework {
  readonly name = "googletest";
  private readonly env: NodeJS.ProcessEnv;
  private listed?: Promise<string[] | undefined>;

  constructor(private readonly program: Program) {
    this.env = { ...process.env, ...program.env };
  }

  async listen(folder: string, selection?: Selection): Promise<Listener> {
    const command = this.program.command.filter((word) => !BRIEF.test(word));
    if (selection) {
      // An argument could not hold thousands of names.
      const flags = [`--gtest_filter=${selection.tests.join(":") || "-*"}`];
      if (selection.keepsResults) flags.push("--gtest_output=");
      await writeFile(join(folder, "gtest-flags"), flags.join("\n"));
      command.push(`--gtest_flagfile=${join(folder, "gtest-flags")}`);
    }
    const failsFast = this.isOn("fail_fast");
    let hasGivenUp = false;
    return {
      command,
      env: { GTEST_BRIEF: undefined, ...(selection && NO_SHARDS) },
      read(line, timeline) {
        timeline.announced += Number(HEADER.exec(line)?.[1] ?? 0) * Number(timeline.running.size === 0);
        const disabled = DISABLED.exec(line)?.[1];
        if (disabled) timeline.disabled.add(disabled.replaceAll("DISABLED_", ""));
        if (timeline.announced > 0 && timeline.running.size === 0 && FAILURE.test(line)) {
          timeline.announced++;
          timeline.finish(timeline.begin(BETWEEN_TESTS).test, "failed");
        }
        const [, step = "", test] = STEP.exec(line) ?? [];
        // Once it has given up, it calls the tests that it leaves out skipped.
        if (test === undefined || hasGivenUp) return;
        const outcome = OUTCOMES[step];
        if (outcome) timeline.finish(test, outcome);
        else timeline.begin(test);
        hasGivenUp = failsFast && outcome === "failed";
      },
    };
  }

  choosers(): string[] | undefined {
    const { command, cwd } = this.program;
    return testedBinary(command, cwd) ? command.filter((word) => word.startsWith("--gtest_filter=")) : undefined;
  }

  isAllThatRuns(): boolean {
    const binary = testedBinary(this.program.command, this.program.cwd);
    return binary !== undefined && !isScript(binary);
  }

  plan(): Promise<string[] | undefined> {
    return (this.listed ??= this.list());
  }

  /** The listing heeds the filter, but has the disabled tests and those of every shard. */
  private async list(): Promise<string[] | undefined> {
    if (!this.choosers()) return undefined;
    const lines = await listing(this.program, ["--gtest_list_tests", "--gtest_output="]);
    if (lines.some((line) => STEP.test(line))) return undefined;
    const tests = new Set<string>();
    let suite: string | undefined;
    for (const line of lines) {
      suite = /^([^\s.]+\.)(?: {2}#|$)/.exec(line)?.[1] ?? suite;
      const name = /^ {2}(\S+)(?: {2}#|$)/.exec(line)?.[1];
      if (suite && name) tests.add(suite + name);
    }
    const runsDisabled = this.isOn("also_run_disabled_tests");
    const [shards, shard] = [Number(this.env.GTEST_TOTAL_SHARDS ?? 1), Number(this.env.GTEST_SHARD_INDEX ?? 0)];
    const enabled = [...tests].filter((test) => runsDisabled || !/(^|[./])DISABLED_/.test(test));
    return tests.size > 0 ? enabled.filter((_, index) => index % shards === shard) : undefined;
  }

  private isOn(flag: string): boolean {
    const word = this.program.command.findLast((each) => each.split("=")[0] === `--gtest_${flag}`);
    const value = word ? (word.split("=")[1] ?? "1") : (this.env[`GTEST_${flag.toUpperCase()}`] ?? "0");
    return !/^[0fF]/.test(value);
  }
}
