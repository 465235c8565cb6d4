// Catch2 says nothing as a test starts. Asked for durations, it prints a line after each pass through one.
import { createReadStream } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Outcome } from "@/core/schema/suite";
import { catchPattern, withoutWords } from "@/core/suites/one-test";
import { testedBinary } from "@/agent/shared/programs";
import { type Framework, listing, type Listener, type Program, type Selection } from "./framework";
import type { Execution, Timeline } from "./timeline";

/** The options that take no value. A word after any other is that option's. */
const SWITCH =
  /^(-[sbeia#]+|--(success|break|nothrow|invisibles|abort|filenames-as-tags|skip-benchmarks|allow-running-no-tests|benchmark-no-analysis|[^=]+=.*))$/;
const CHOOSING = /^(-f|--input-file|--shard-count|--shard-index)(=|$)/;
/** With these no tests are run. */
const UNFOLLOWED = /^(-[lth?]|--(list-[\w-]+|help))(=|$)/;
const REPORTER = /^(-r|--reporter)(=|$)/;
const REPORTING = /^(-[ro]|--(reporter|out))(=|$)/;
const SHARDING = /^--shard-(count|index)(=|$)/;
const [LIST_IN_SECOND, LIST_IN_THIRD] = [["--list-test-names-only"], ["--list-tests", "--verbosity", "quiet"]];

/** Its classes' names are in a program's symbols or, if that is stripped, in its type information. */
async function hasCatch(binary: string): Promise<boolean> {
  for await (const chunk of createReadStream(binary, { highWaterMark: 8 << 20 })) {
    if ((chunk as Buffer).includes("N5Catch")) return true;
    if ((chunk as Buffer).includes("N7testing4Test")) return false;
  }
  return false;
}

/** Undefined unless the program is one of Catch2's, and lists its tests. */
export async function asCatch2(program: Program): Promise<Framework | undefined> {
  const binary = testedBinary(program.command, program.cwd);
  if (!binary || !(await hasCatch(binary).catch(() => false))) return undefined;
  const args = program.command.slice(program.command.findIndex((word) => basename(word) === basename(binary)) + 1);
  if (args.some((word) => UNFOLLOWED.test(word)) || durationsIn(args) === "no") return undefined;
  // The listing and the run must have one order, and newer releases shuffle by default.
  const seed = valueIn(args, "--rng-seed") ? [] : ["--rng-seed", String(Date.now() % 2 ** 31)];
  const command = [...program.command, ...(valueIn(args, "--order") ? seed : ["--order", "decl"])];
  const reporting = optionsIn(args, REPORTING);
  const plain = withoutWords(command, [...reporting, ...optionsIn(args, SHARDING)]);
  const list = async (asking: string[], words = plain): Promise<string[]> =>
    (await listing({ ...program, command: words }, asking))
      .filter(Boolean)
      .map((name) => name.replace(/^"(#.*)"$/, "$1"));
  const second = await list(LIST_IN_SECOND);
  // Only from its third release on can it have a reporter beside the user's.
  if (second.length > 0 && reporting.length > 0) return undefined;
  const listed = [...new Set(second.length > 0 ? second : await list(LIST_IN_THIRD))];
  const tests = shardOf(
    listed,
    Number(valueIn(args, "--shard-count") ?? 1),
    Number(valueIn(args, "--shard-index") ?? 0),
  );
  if (tests.length === 0) return undefined;
  const choosers = choosersIn(args);
  const matching = (spec: string): Promise<string[]> =>
    list([...(second.length > 0 ? LIST_IN_SECOND : LIST_IN_THIRD), spec], withoutWords(plain, choosers));
  // As `catch_discover_tests` writes it. Each of a thousand such targets would name all the others.
  const isByName = choosers.length > 0 && choosers.every((word) => listed.includes(word.replace(/\\(.)/g, "$1")));
  return {
    ...catch2(command, { choosers, reporting }, tests),
    mayFail: () => matching("[!mayfail],[!shouldfail]"),
    async others(mayList) {
      // Any pattern takes in the hidden tests.
      const all = mayList && !isByName ? await matching("*") : [];
      return all.length > 0 ? all : undefined;
    },
  };
}

/** The words of the options that take a value and have these names. */
function optionsIn(args: string[], names: RegExp): string[] {
  return args.filter((word, i) => names.test(word) || (names.test(args[i - 1] ?? "") && !args[i - 1]?.includes("=")));
}

const valueIn = (args: string[], name: string): string | undefined =>
  optionsIn(args, new RegExp(`^${name}(=|$)`))
    .at(-1)
    ?.replace(`${name}=`, "");

/** A program may have a `-d` of its own, as for a device. */
const durationsIn = (args: string[]): string | undefined =>
  [valueIn(args, "--durations"), valueIn(args, "-d")].find((value) => value === "yes" || value === "no");

/** Catch2 deals out its tests in runs, the longer ones first. */
function shardOf(tests: string[], count: number, index: number): string[] {
  const startOf = (shard: number): number =>
    shard * Math.floor(tests.length / count) + Math.min(shard, tests.length % count);
  return tests.slice(startOf(index), startOf(index + 1));
}

function choosersIn(args: string[]): string[] {
  return args.filter((word, i) => {
    const before = args[i - 1] ?? "";
    if (word.startsWith("-")) return CHOOSING.test(word);
    return !before.startsWith("-") || SWITCH.test(before) || CHOOSING.test(before);
  });
}

/** A star at either end of a name is a wildcard, escaped or not. */
function fits(pattern: string, test: string): boolean {
  const [core, name] = [pattern.replace(/^\*|\*$/g, "").toLowerCase(), test.toLowerCase()];
  if (pattern.endsWith("*")) return pattern.startsWith("*") ? name.includes(core) : name.startsWith(core);
  return pattern.startsWith("*") ? name.endsWith(core) : name === core;
}

/** Chooses a test, and leaves out the others that its name would choose too. */
function exactly(test: string, listed: string[]): string {
  const others = /^\*|\*$/.test(test) ? listed.filter((other) => fits(test, other) && !fits(other, test)) : [];
  return [test, ...others].map((name) => `"${catchPattern(name)}"`).join("~");
}

function catch2(
  whole: string[],
  words: { choosers: string[]; reporting: string[] },
  listed: string[],
): Omit<Framework, "others"> {
  const { choosers, reporting } = words;
  const all = new Set(listed);
  async function listen(folder: string, selection?: Selection): Promise<Listener> {
    const dropped = [...(selection ? choosers : []), ...(selection?.keepsResults ? reporting : [])];
    const command = [...withoutWords(whole, dropped), ...(durationsIn(whole) ? [] : ["--durations", "yes"])];
    const file = reporting.length > 0 && !selection?.keepsResults ? join(folder, "catch-report") : undefined;
    if (file && !reporting.some((word) => REPORTER.test(word))) command.push("--reporter", "console");
    if (file) command.push("--reporter", `console::out=${file}::colour-mode=none`);
    if (selection) {
      const patterns = selection.tests.map((test) => exactly(test, listed));
      await writeFile(join(folder, "catch-tests"), patterns.join("\n") || '"no test has this name"');
      command.push("--input-file", join(folder, "catch-tests"));
    }
    return { command, env: {}, file, read: follower(selection?.tests ?? all, all) };
  }
  const plan = (): Promise<string[]> => Promise.resolve([...all]);
  return { name: "catch2", listen, choosers: () => choosers, isAllThatRuns: () => true, plan };
}

/** When a pass through a test has ended, the next test is taken to have begun, and this one may yet go on. */
function follower(tests: Iterable<string>, all: Set<string>): Listener["read"] {
  const [planned, listed] = [[...tests], [...all]];
  let pending = new Set(planned);
  const dropped = new Set<string>();
  let [current, next]: (Execution | undefined)[] = [];
  let outcome: Outcome | "fatal" = "passed";
  const beginNext = (timeline: Timeline): void => {
    const [test] = pending;
    next = test === undefined ? undefined : timeline.begin(test);
  };
  /** What a program prints of its own is in its listing too, before or after the names. */
  const dropUpTo = (test: string | undefined, timeline: Timeline): void => {
    if (next) timeline.forget(next);
    for (const name of pending) {
      if (name === test) break;
      pending.delete(name);
      all.delete(name);
      dropped.add(name);
    }
    beginNext(timeline);
  };
  /** A name that was dropped is a test's after all. What had a later test's name was a section of it. */
  const startOver = (timeline: Timeline): void => {
    if (outcome === "passed" && timeline.executions.some((one) => one.outcome === "failed")) outcome = "failed";
    timeline.executions.length = 0;
    timeline.running.clear();
    for (const set of [all, dropped]) set.clear();
    for (const name of listed) all.add(name);
    [pending, current] = [new Set(planned), undefined];
    beginNext(timeline);
  };
  return (line, timeline) => {
    if (timeline.clock === 0) beginNext(timeline);
    if (/: FAILED:$/.test(line) && outcome !== "fatal") outcome = "failed";
    else if (/: SKIPPED:$/.test(line) && outcome === "passed") outcome = "skipped";
    else if (/due to a fatal error condition:$/.test(line)) outcome = "fatal";
    else if (line.startsWith("All tests passed (") && current) dropUpTo(undefined, timeline);
    else if (/^test cases: +\d/.test(line) && next) timeline.forget(next);
    const test = /\d\.\d{3} s: (.*)$/.exec(line)?.[1];
    if (test !== undefined && dropped.has(test)) startOver(timeline);
    if (test !== undefined && !current && test !== next?.test && pending.has(test)) dropUpTo(test, timeline);
    if (test === undefined || (test !== current?.test && test !== next?.test)) return;
    if (next && test === next.test) {
      [current, next] = [next, undefined];
      pending.delete(test);
    }
    if (!current) return;
    if (outcome === "fatal") {
      if (next) timeline.forget(next);
      timeline.running.add(Object.assign(current, { end: Infinity, outcome: undefined }));
      return;
    }
    timeline.running.add(current);
    timeline.finish(test, current.outcome === "failed" ? "failed" : outcome);
    outcome = "passed";
    if (next) next.startedAt = current.startedAt = performance.now();
    else beginNext(timeline);
  };
}
