// Catch2 says nothing as a test starts. Asked for durations, it prints a line after each pass through one.
import { createReadStream } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { catchPattern, withoutWords } from "@/core/suites/one-test";
import { testedBinary } from "@/agent/shared/programs";
import { type Framework, listing, type Listener, type Program, type Selection } from "./framework";
import type { Execution, Outcome, Timeline } from "./timeline";

/** The options that take no value. A word after any other is that option's. */
const SWITCH =
  /^(-[sbeia#]+|--(success|break|nothrow|invisibles|abort|filenames-as-tags|skip-benchmarks|allow-running-no-tests|benchmark-no-analysis|[^=]+=.*))$/;
const CHOOSING = /^(-f|--input-file|--shard-count|--shard-index)(=|$)/;
/** With these there are no durations to read, or no tests are run. */
const UNFOLLOWED = /^(-[oDlth?]|--(out|min-duration|list-[\w-]+|help))(=|$)/;
const DURATIONS = /^(-d|--durations)(=|$)/;
const REPORTER = /^(-r|--reporter)(=|$)/;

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
  if (args.some((word) => UNFOLLOWED.test(word) || REPORTER.test(word))) return undefined;
  if (/ (-d|--durations)[ =]no\b/.test(` ${args.join(" ")}`)) return undefined;
  // The listing and the run must have one order, and newer releases shuffle by default.
  const has = (option: string): boolean => args.some((word) => word.split("=")[0] === option);
  const seed = has("--rng-seed") ? [] : ["--rng-seed", String(Date.now() % 2 ** 31)];
  const command = [...program.command, ...(has("--order") ? seed : ["--order", "decl"])];
  const list = async (asking: string[]): Promise<string[]> =>
    (await listing({ ...program, command }, asking)).filter(Boolean).map((name) => name.replace(/^"(#.*)"$/, "$1"));
  const second = await list(["--list-test-names-only"]);
  const tests = [...new Set(second.length > 0 ? second : await list(["--list-tests", "--verbosity", "quiet"]))];
  return tests.length > 0 ? catch2(command, choosersIn(args), tests) : undefined;
}

function choosersIn(args: string[]): string[] {
  return args.filter((word, i) => {
    const before = args[i - 1] ?? "";
    if (word.startsWith("-")) return CHOOSING.test(word);
    return !before.startsWith("-") || SWITCH.test(before) || CHOOSING.test(before);
  });
}

function catch2(command: string[], choosers: string[], listed: string[]): Framework {
  const all = new Set(listed);
  async function listen(folder: string, selection?: Selection): Promise<Listener> {
    const durations = command.some((word) => DURATIONS.test(word)) ? [] : ["--durations", "yes"];
    if (!selection) return { command: [...command, ...durations], env: {}, read: follower(all, all) };
    const file = join(folder, "catch-tests");
    const patterns = selection.tests.map((test) => `"${catchPattern(test)}"`);
    await writeFile(file, patterns.join("\n") || '"no test has this name"');
    const chosen = [...withoutWords(command, choosers), ...durations, "--input-file", file];
    return { command: chosen, env: {}, read: follower(selection.tests, all) };
  }
  return { name: "catch2", listen, choosers: () => choosers, plan: () => Promise.resolve([...all]) };
}

/** When a pass through a test has ended, the next test is taken to have begun, and this one may yet go on. */
function follower(tests: Iterable<string>, all: Set<string>): Listener["read"] {
  const pending = new Set(tests);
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
    }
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
