// What truly happens in one process of a job, and what the agent or a log then tells of it.
import type { Suite } from "@/core/schema/suite";
import type { Reason, Run } from "@/core/schema/upload";
import { fault } from "../../app/uploads";
import { type Bug, type Code, hasRanks, isSkipped, reaches, type Setup, TESTS } from "./team-code";

export const MINUTE = 60_000;

/**
 * What a team's runs say of their tests. `nothing`: they are not followed. `left out`: all that they did not take.
 * `own shard`: the same, less the tests of the other shards. `taken`: only those that they did take.
 * `selection`: the same, with what chose them.
 */
export type Telling = "nothing" | "left out" | "own shard" | "taken" | "selection";

export interface Outcome {
  saw: Bug[];
  /** Which test showed which bug. */
  shown: { bug: Bug; test: number }[];
  /** Its tests, by what became of them. A test that a fault struck is `aborted`. */
  tests: Record<"passed" | "failed" | "aborted" | "unchecked" | "skipped" | "leftOut", number[]>;
  /** Whether every test that it took ran to its end and passed, or skipped itself. */
  ok: boolean;
  /** Whether it is known that all did but those that a fault struck. */
  okButForFaults: boolean;
}

interface Circumstances {
  bugs: Bug[];
  telling: Telling;
  /** The test before which its log is cut, if it is. */
  cutAt: number | null;
  showsItself: (bug: Bug) => boolean;
}

type Task = Setup & { code: Code };

/** Each commit deals the tests to the shards anew. */
export const shardOfTest = ({ at }: Code, test: number) => (test + at / MINUTE) % 2;

export function execute(job: Task, part: number, { bugs, telling, cutAt, showsItself }: Circumstances): Outcome {
  const { code, target, only, leaks } = job;
  const tests: Outcome["tests"] = { passed: [], failed: [], aborted: [], unchecked: [], skipped: [], leftOut: [] };
  const met: Outcome["shown"] = [];
  // The agent starts a suite again behind a fault. One rank cannot start without the others.
  const goesOn = telling !== "nothing" && !hasRanks(target);
  for (const test of TESTS) {
    const { fate } = code.tests[test];
    const isAnothers = target === "suite" && shardOfTest(code, test) !== part;
    if (fate === "removed" || (only ?? test) !== test) continue;
    if (fate === "deselected" || isAnothers) {
      if (fate === "deselected" || telling === "left out") tests.leftOut.push(test);
    } else if (test >= (cutAt ?? Infinity) || (tests.aborted.length > 0 && !goesOn)) tests.unchecked.push(test);
    else if (isSkipped(code, job, part, test)) tests.skipped.push(test);
    else if (code.failing?.target === target && code.failing.test === test) tests.failed.push(test);
    else {
      const isAborted = bugs.some((bug) => {
        const isHere = (!hasRanks(target) || bug.rank === part) && (leaks || bug.kind !== "leak");
        if (!isHere || !reaches(code, job, bug, test) || !showsItself(bug)) return false;
        met.push({ bug, test });
        return bug.kind === "out-of-bounds";
      });
      tests[isAborted ? "aborted" : "passed"].push(test);
    }
  }
  // Leaks are told at exit, which a launch that a fault ends does not reach.
  const shown = met.filter(
    ({ bug, test }) => bug.kind !== "leak" || (cutAt === null && test > (tests.aborted.at(-1) ?? -1)),
  );
  const isDone = cutAt === null && tests.failed.length + tests.unchecked.length === 0;
  const ok = isDone && tests.aborted.length === 0;
  const saw = bugs.filter((bug) => shown.some((one) => one.bug === bug));
  return { saw, shown, tests, ok, okButForFaults: ok || (isDone && telling !== "nothing" && target !== "logs") };
}

const CUT: Reason = { code: "cut-short", message: "The log ends early." };
const UNCHECKED: Reason = { code: "cut-short", message: "Some tests went unchecked." };
const FAILED: Reason = { code: "program-failed", message: "The program exited with status 1." };

function suiteOf({ code, target, only }: Task, { tests }: Outcome, telling: Telling, isCut: boolean): Suite {
  const { passed, failed, aborted, unchecked, skipped, leftOut } = tests;
  const names = (all: number[]) => all.map((test) => code.tests[test].name);
  const suite: Suite = { framework: "pytest", passed: passed.length, failed: failed.length, skipped: skipped.length };
  const isSure = target !== "logs" && !isCut;
  const uncleared = [...failed, ...(target === "logs" ? [] : aborted), ...unchecked, ...skipped];
  const namesTaken = telling === "taken" || telling === "selection";
  suite.ran = names([...passed, ...failed, ...aborted]);
  suite.leftOut = names([...(namesTaken ? [] : leftOut), ...(isSure ? [] : uncleared)]);
  if (isSure) suite.uncleared = names(uncleared);
  if (namesTaken) suite.only = names(passed);
  // Nothing says which shard a test would be dealt to.
  if (telling === "selection" && target !== "suite") suite.selection = `${only} ${names(leftOut).join()}`;
  return suite;
}

export function tell(job: Task, part: number, outcome: Outcome, { telling, cutAt }: Circumstances): Run {
  const { code, target, gpu, only, leaks, parts } = job;
  const { saw, shown, tests } = outcome;
  const [isCut, isFollowed] = [cutAt !== null, telling !== "nothing"];
  const reasons = [...(isCut ? [CUT] : []), ...(tests.failed.length > 0 ? [FAILED] : [])];
  if (isFollowed && target !== "logs" && tests.unchecked.length > 0) reasons.push(UNCHECKED);
  const sites = saw.map((bug) => {
    const site = fault(bug.name, 10, 1, { kind: bug.kind });
    if (isFollowed && !bug.nameless)
      site.tests = shown.flatMap((one) => (one.bug === bug ? code.tests[one.test].name : []));
    return site;
  });
  const run: Run = {
    target,
    named: true,
    tool: "memcheck",
    source: "run",
    startedAt: "",
    machine: {},
    reasons,
    notes: [],
    snippets: [],
    sites,
  };
  if (isFollowed) run.suite = suiteOf(job, outcome, telling, isCut);
  if (target === "logs") {
    const tool = isCut && saw.length === 0 ? null : "memcheck";
    return Object.assign(run, { source: "import", logName: `rank${part}.log`, tool });
  }
  if (only !== null) Object.assign(run, { filtered: true, narrowing: { GTEST_FILTER: `Test${only}.*` } });
  if (target === "mpi") run.rank = { index: part, count: parts };
  return Object.assign(run, {
    machine: { gpu },
    durationMs: MINUTE / 2,
    settings: { "leak-check": leaks ? "full" : "no" },
  });
}
