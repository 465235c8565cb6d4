import { closeSync, openSync, readSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { GoogleOmissions, isDisabled, namesOfDisabled } from "@/core/suites/google-omissions";
import { readStep } from "@/core/suites/google-steps";
import { googlePattern } from "@/core/suites/one-test";
import { testedBinary } from "@/agent/shared/programs";
import { variablesInCommand } from "../scope/narrowing";
import { type Framework, listing, type Listener, type Program, type Selection } from "./framework";
import { follower } from "./google-lines";

const BRIEF = /^(--gtest_brief(=|$)|GTEST_BRIEF=\w*$)/;
const NO_SHARDS = { GTEST_TOTAL_SHARDS: undefined, GTEST_SHARD_INDEX: undefined };

const [PLAIN_SUITE, PLAIN_NAME] = [/^(?:([^\s.]+\.)$|(\S.*?\.) {2}# TypeParam)/, /^ {2}(\S+)(?: {2}#|$)/];
const [ANY_SUITE, ANY_NAME] = [/^(\S.*?\.)(?: {2}#|$)/, /^ {2}(\S.*?)(?: {2}#|$)/];

function testsIn(listed: string[], suites: RegExp, names: RegExp): Set<string> {
  const tests = new Set<string>();
  let suite: string | undefined;
  for (const line of listed) {
    if (ANY_SUITE.test(line)) suite = suites.exec(line)?.slice(1).find(Boolean);
    const name = names.exec(line)?.[1];
    if (suite && name) tests.add(suite + name);
  }
  return tests;
}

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
  /** How many tests its first launch said that it would run. */
  private announced = 0;
  private omissions = new GoogleOmissions();

  constructor(private readonly program: Program) {
    this.env = { ...process.env, ...program.env };
  }

  async listen(folder: string, selection?: Selection): Promise<Listener> {
    const command = this.program.command.filter((word) => !BRIEF.test(word));
    if (selection) {
      // An argument could not hold thousands of names.
      const flags = [`--gtest_filter=${selection.tests.map(googlePattern).join(":") || "-*"}`];
      if (selection.keepsResults) flags.push("--gtest_output=");
      await writeFile(join(folder, "gtest-flags"), flags.join("\n"));
      command.push(`--gtest_flagfile=${join(folder, "gtest-flags")}`);
    }
    const follow = follower(this.isOn("fail_fast"));
    const omissions = new GoogleOmissions();
    if (!selection) this.omissions = omissions;
    return {
      command,
      env: { GTEST_BRIEF: undefined, ...(selection && NO_SHARDS) },
      read: (line, timeline) => {
        follow(line, timeline);
        if (timeline.running.size === 0) omissions.read(line);
        this.announced ||= timeline.announced;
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

  /** A filter or a shard that the agent can see is part of the run's scope. One that main sets is not. */
  async others(mayList: boolean): Promise<string[] | undefined> {
    // A script may have ceased to start one of its programs.
    if (!this.isAllThatRuns()) return undefined;
    const { filters, isSharded, disabled, areDisabledNamed, mayEscape } = this.omissions;
    const env = { ...this.env, ...variablesInCommand(this.program.command) };
    const own = this.choosers()?.at(-1)?.replace("--gtest_filter=", "") ?? env.GTEST_FILTER ?? env.TESTBRIDGE_TEST_ONLY;
    if ([...filters].some((filter) => filter !== own) || (isSharded && !env.GTEST_TOTAL_SHARDS)) return undefined;
    if (areDisabledNamed && !mayEscape && !isSharded) return [...disabled];
    // A filter with no wildcard names its few tests, as those of `gtest_discover_tests` do. If all ran, none is gone.
    if (!mayList || (!own?.includes("*") && own?.split(":").length === this.announced)) return undefined;
    const all = [...testsIn(await this.listing(["--gtest_filter=*"]), ANY_SUITE, ANY_NAME)];
    return all.length > 0 ? all.filter(isDisabled).flatMap(namesOfDisabled) : undefined;
  }

  selection(): string | undefined {
    return this.omissions.selection;
  }

  /** Empty if the command does not pass the flags on. */
  private async listing(flags: string[] = []): Promise<string[]> {
    const asking = [...flags, "--gtest_list_tests", "--gtest_output="];
    const lines = this.choosers() ? await listing(this.program, asking) : [];
    return lines.some((line) => readStep(line)) ? [] : lines;
  }

  /** The listing heeds the filter, but has the disabled tests and those of every shard. */
  private async list(): Promise<string[] | undefined> {
    const lines = await this.listing();
    // The program's own output is in the listing too. What looks like a sentence is a name only if some are missing.
    const plain = this.ofThisRun(testsIn(lines, PLAIN_SUITE, PLAIN_NAME));
    const tests = plain.length >= this.announced ? plain : this.ofThisRun(testsIn(lines, ANY_SUITE, ANY_NAME));
    return tests.length > 0 ? tests : undefined;
  }

  private ofThisRun(tests: Set<string>): string[] {
    const runsDisabled = this.isOn("also_run_disabled_tests");
    const [shards, shard] = [Number(this.env.GTEST_TOTAL_SHARDS ?? 1), Number(this.env.GTEST_SHARD_INDEX ?? 0)];
    const enabled = [...tests].filter((test) => runsDisabled || !isDisabled(test));
    return enabled.filter((_, index) => index % shards === shard);
  }

  private isOn(flag: string): boolean {
    const word = this.program.command.findLast((each) => each.split("=")[0] === `--gtest_${flag}`);
    const value = word ? (word.split("=")[1] ?? "1") : (this.env[`GTEST_${flag.toUpperCase()}`] ?? "0");
    return !/^[0fF]/.test(value);
  }
}
