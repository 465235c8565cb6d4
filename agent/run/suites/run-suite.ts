// Runs a target, and if it is a suite of tests, runs it again until nothing hides any of them.
import { aborts } from "@/core/evidence/accounted";
import { isStickyError } from "@/core/identity/consequences";
import { siteKeyOf } from "@/core/identity/site";
import { SiteCollector } from "@/core/identity/site-collector";
import type { Reason } from "@/core/schema/upload";
import type { Suite } from "@/core/schema/suite";
import type { ReasonCode } from "@/core/schema/vocabulary";
import { inDoubt, together } from "@/core/suites/lists";
import type { Detection } from "../runners/runner";
import { plural, tell } from "@/agent/shared/terminal";
import { Attribution, type Trial, type Tried } from "./attribute";
import { asCatch2 } from "./catch2";
import type { Following, Trail } from "./follow";
import type { Framework, Program } from "./framework";
import { GoogleTest } from "./google-test";
import { Pytest } from "./pytest";
import { Tally } from "./tally";
import { BETWEEN_TESTS, type Execution } from "./timeline";

/** A suite that ends this often has one cause for that, and a node has other work. */
const MOST_LAUNCHES = 100;
const MOST_TRIALS = 64;
/** Trials may take this long, or a tenth of the time that the tests took if that is more. */
const TRIALS_MS = 120_000;
/** What a launch comes to when one of its tests ends it. */
const OF_AN_ENDING: readonly ReasonCode[] = ["crashed", "timed-out", "cut-short", "program-failed", "context-lost"];
const BEHIND_A_SCRIPT =
  "No fault excuses the failure of a script or a driver, which may run more than these tests. Name the suite itself.";
const OF_A_FAILURE: readonly ReasonCode[] = ["crashed", "program-failed"];
const OF_A_CUT: readonly ReasonCode[] = [...OF_AN_ENDING, "reports-missing"];
const OF_NO_START: readonly ReasonCode[] = ["tool-failed", "no-output", "program-missing"];

export type Launched = Detection & {
  trail?: Trail;
  /** Of a launch that this one repeats, for the sites that only that one showed. */
  earlier?: Trail;
  limitMs?: number;
  /** Whether it passed by the target's own idea of that, such as ctest's WILL_FAIL. */
  meetsExpectation?: boolean;
};

export interface Circumstances {
  program: Program & { name: string };
  interrupt: AbortSignal;
  /** False for one rank of a launch, which cannot start again without the others. */
  isAlone: boolean;
  testTimeoutMs?: number;
}

export async function runSuite<L extends Launched>(
  launch: (following: Following) => Promise<L>,
  circumstances: Circumstances,
): Promise<L & { suite?: Suite }> {
  const { program, isAlone } = circumstances;
  const catch2 = isAlone ? await asCatch2(program) : undefined;
  const startedAt = performance.now();
  const first = await launch({ frameworks: catch2 ? [catch2] : [new Pytest(program), new GoogleTest(program)] });
  if (!hasRun(first)) return first;
  return { ...first, ...(await new SuiteRun(first.trail.framework, launch, circumstances, startedAt).finish(first)) };
}

class SuiteRun {
  private readonly tally = new Tally();
  private readonly launches: Launched[] = [];
  /** The launches' reasons that no single test answers for. */
  private readonly doubts: Reason[] = [];
  private readonly endings = new Map<string, string>();
  private readonly trials = new Map<string, Tried>();
  /** How the names of the tests begin whose set-up has ended a launch, and would end the next. */
  private readonly unreachable: string[] = [];
  private trialsMs = 0;
  /** Whether a fault struck where no test can be named, which leaves every test in doubt. */
  private hasUnplacedFault = false;

  constructor(
    private readonly framework: Framework,
    private readonly launch: (following: Following) => Promise<Launched>,
    private readonly circumstances: Circumstances,
    private readonly startedAt: number,
  ) {}

  async finish(first: Launched): Promise<Pick<Detection, "sites" | "reasons" | "notes"> & { suite: Suite }> {
    const { tally, framework } = this;
    let [launched, keepsResults] = [first, false];
    for (let before = Infinity; ;) {
      const goesOn = await this.account(launched);
      if (launched === first) await this.noteTheRest(first);
      const rest = tally.with("unchecked").filter((test) => !this.unreachable.some((start) => test.startsWith(start)));
      const mayGoOn = goesOn && rest.length > 0 && rest.length < before && this.launches.length < MOST_LAUNCHES;
      if (!mayGoOn || !(await this.maySteer())) break;
      before = rest.length;
      keepsResults ||= launched.trail?.timeline.running.size === 0 && !launched.trail.timeline.interval;
      tell(`starting ${this.circumstances.program.name} again, for the remaining ${plural(rest.length, "test")}`);
      launched = await this.launch({ frameworks: [framework], selection: { tests: rest, keepsResults } });
    }
    if (tally.with("failed").length > 0)
      for (const test of (await framework.mayFail?.()) ?? []) tally.allowed.add(test);
    const collector = new SiteCollector();
    for (const site of this.launches.flatMap(({ sites }) => sites)) collector.merge(site);
    // The tests of one launch may well have made no CUDA call.
    const usesNoGpu = this.launches.every(({ reasons }) => reasons.some(({ code }) => code === "not-instrumented"));
    const doubts = this.doubts.filter(({ code }) => code !== "not-instrumented" || usesNoGpu);
    const reasons = [...doubts, ...tally.reasons(this.endings)];
    const restarts = this.launches.length - 1;
    const isHiddenBehindScript = !framework.isAllThatRuns() && tally.faulted.size > 0 && doubts.length > 0;
    const isWhole = doubts.length === 0 && !this.hasUnplacedFault && tally.unnamed === 0;
    const { isAlone, interrupt } = this.circumstances;
    // Under ctest -V, what ctest has kept says which of GoogleTest's there are.
    const isKept = framework.name === "googletest" && first.suite?.framework === "ctest";
    const others = isKept ? [] : await framework.others(isWhole && isAlone && !interrupt.aborted);
    const own = tally.names(others, framework.selection?.());
    const lists = first.suite && !framework.isAllThatRuns() ? together(own, first.suite) : own;
    return {
      sites: collector.sites,
      reasons: [...new Map(reasons.map((reason) => [reason.message, reason])).values()],
      notes: [
        ...new Set(this.launches.flatMap(({ notes }) => notes)),
        ...(isHiddenBehindScript ? [BEHIND_A_SCRIPT] : []),
        ...(restarts > 0 ? [`The program was started ${plural(restarts, "more time")}, for the remaining tests.`] : []),
      ],
      suite: {
        framework: framework.name,
        ...tally.counts(),
        ...(isWhole ? lists : inDoubt(lists)),
        choosers: framework.choosers(),
      },
    };
  }

  private async maySteer(): Promise<boolean> {
    const { isAlone, interrupt } = this.circumstances;
    return isAlone && !interrupt.aborted && (await this.framework.plan()) !== undefined;
  }

  private async noteTheRest({ trail }: Launched): Promise<void> {
    if (!trail) return;
    const { announced, skippedTogether, executions, running, isSuite } = trail.timeline;
    this.tally.skippedTogether = skippedTogether;
    const isDone = announced + skippedTogether > 0 && running.size === 0 && executions.length >= announced;
    if (isDone || !isSuite) return;
    const plan = this.circumstances.isAlone ? await this.framework.plan() : undefined;
    for (const test of plan ?? []) this.tally.record(test, "unchecked");
    if (!plan) this.tally.unnamed = Math.max(0, announced - executions.length);
  }

  /** Takes in what a launch found and what became of its tests. True if a fault, a crash or a hang cut it short. */
  private async account(launched: Launched): Promise<boolean> {
    const { reasons } = launched;
    this.launches.push(launched);
    if (!hasRun(launched)) {
      this.doubts.push(...reasons);
      return false;
    }
    const { tally } = this;
    const { trail } = launched;
    const { executions, running } = trail.timeline;
    const has = (code: ReasonCode): boolean => reasons.some((reason) => reason.code === code);
    const { isFlooded = false, earlier } = launched;
    const { lastToReport, isUnplaced } = await this.attribute(trail, (tests) => this.trial(tests));
    // No later launch shows these.
    if (earlier) await this.attribute(earlier, () => Promise.resolve(undefined));
    for (const test of trail.timeline.disabled) tally.disabled.add(test);
    const isSilenced = isFlooded || (has("context-lost") && running.size === 0) || hasLostContext(launched);
    const silencers = isSilenced ? lastToReport.filter(({ test }) => isFlooded || tally.faulted.has(test)) : [];
    const isHidden = ({ worker, start, end }: Execution): boolean =>
      // All the processes have one print limit, and a context each.
      silencers.some(
        (one) => start !== one.start && (isFlooded ? end > one.start : worker === one.worker && start > one.start),
      );
    if (isFlooded) for (const { test } of silencers) tally.flooded.add(test);

    const mayFail = this.allowanceOf(launched);
    const hung = has("timed-out") ? this.hungIn(launched, trail, [...running]) : [];
    const endedBetween = this.noteEndBetweenTests(launched, trail);
    const wasStopped = has("timed-out") || has("interrupted");
    for (const execution of executions) {
      const { test, outcome } = execution;
      const isCulprit = silencers.includes(execution);
      const unfinished = hung.includes(execution) ? "hung" : wasStopped ? "unchecked" : "crashed";
      tally.record(test, !isCulprit && isHidden(execution) ? "unchecked" : (outcome ?? unfinished));
      if (outcome === "failed" && mayFail(test)) tally.allowed.add(test);
      if (!outcome) this.noteSignal(test, reasons);
    }

    const isEndTold = endedBetween || (running.size > 0 && (!wasStopped || hung.length > 0));
    const explained = new Set<ReasonCode>(isEndTold ? OF_AN_ENDING : []);
    if (executions.some(({ outcome }) => outcome === "failed")) explained.add("program-failed");
    // A script or a driver may have failed for another of its programs too, or left some out.
    if (!this.framework.isAllThatRuns()) for (const code of OF_A_FAILURE) explained.delete(code);
    if (silencers.length > 0) explained.add("context-lost");
    else if (isSilenced) explained.delete("context-lost");
    if (silencers.length > 0 && isFlooded) explained.add("reports-missing");
    this.doubts.push(...reasons.filter(({ code }) => !explained.has(code)));
    this.hasUnplacedFault ||= isUnplaced;
    if (wasStopped || isEndTold) return isEndTold;
    // A suite that is told to stop at its first failure has its way, unless a fault was that failure.
    const failures = executions.filter(({ outcome }) => outcome === "failed");
    return silencers.length > 0 || (failures.length > 0 && failures.every(({ test }) => tally.faulted.has(test)));
  }

  /** A script may pass by losing the status, as `./tests | tee log` does. It answers only for a test that it retried. */
  private allowanceOf({ reasons, trail, meetsExpectation }: Launched & { trail: Trail }): (test: string) => boolean {
    if (reasons.length > 0) return () => false;
    if (meetsExpectation || this.framework.isAllThatRuns()) return () => true;
    const last = new Map(trail.timeline.executions.map(({ test, outcome }) => [test, outcome]));
    return (test) => last.get(test) === "passed";
  }

  /** True if a set-up or a tear-down crashed or hung. */
  private noteEndBetweenTests(launched: Launched, trail: Trail): boolean {
    const { interval, running, announced, executions } = trail.timeline;
    const has = (code: ReasonCode): boolean => launched.reasons.some((reason) => reason.code === code);
    if (!interval || running.size > 0 || has("interrupted")) return false;
    // A printer of the program's own may have no last line.
    if (executions.length >= announced && !has("crashed") && !has("timed-out")) return false;
    if (has("timed-out") && this.hungIn(launched, trail, [interval]).length === 0) return false;
    this.tally.record(BETWEEN_TESTS, has("timed-out") ? "hung" : "crashed");
    this.noteSignal(BETWEEN_TESTS, launched.reasons);
    if (interval.prepares !== undefined) this.unreachable.push(interval.prepares);
    return true;
  }

  private noteSignal(test: string, reasons: Reason[]): void {
    const signal = /SIG[A-Z]+/.exec(reasons.find(({ code }) => code === "crashed")?.message ?? "");
    if (signal) this.endings.set(test, ` (${signal[0]})`);
  }

  /** Those that used up the time. A suite that is only too long for its limit has none. */
  private hungIn<T extends { startedAt: number }>(
    { limitMs = 0 }: Launched,
    { timeline, endedAt }: Trail,
    spans: T[],
  ): T[] {
    const isTestLimit = limitMs === this.circumstances.testTimeoutMs;
    const leastMs = isTestLimit ? limitMs : Math.max(limitMs / 4, timeline.longestMs);
    return spans.filter(({ startedAt }) => endedAt - startedAt >= leastMs);
  }

  /** Gives each site its tests, and says which tests made the last report of each log. */
  private async attribute(
    { timeline, occurrences }: Trail,
    trial: Trial,
  ): Promise<{ lastToReport: Execution[]; isUnplaced: boolean }> {
    const attribution = new Attribution(timeline, trial);
    const lastToReport: Execution[] = [];
    let isUnplaced = false;
    // The readers have gone by the order of lines alone.
    for (const { site } of occurrences) delete site.tests;
    for (const [{ site, isLast }, tests] of await attribution.testsOfAll(occurrences)) {
      if (tests.length > 0) site.tests = [...new Set([...(site.tests ?? []), ...tests])];
      const isFault = aborts(site.report) || isStickyError(site.report);
      if (isFault) for (const test of tests) this.tally.faulted.add(test);
      isUnplaced ||= isFault && tests.length === 0;
      // Of several, the first is the safe one to go on from.
      if (isLast) lastToReport.push(...timeline.executions.filter(({ test }) => tests.includes(test)).slice(0, 1));
    }
    const order = new Map(timeline.executions.map(({ test }, index) => [test, index]));
    for (const site of new Set(occurrences.map((one) => one.site))) {
      site.tests?.sort((a, b) => (order.get(a) ?? 0) - (order.get(b) ?? 0));
    }
    return { lastToReport, isUnplaced };
  }

  private async trial(tests: string[]): ReturnType<Trial> {
    const id = JSON.stringify(tests);
    if (this.trials.has(id)) return this.trials.get(id);
    const startedAt = performance.now();
    const allowedMs = Math.max(TRIALS_MS, (startedAt - this.startedAt - this.trialsMs) / 10);
    if (this.trials.size >= MOST_TRIALS || this.trialsMs > allowedMs || !(await this.maySteer())) return undefined;
    if (this.trials.size === 0)
      tell(`running some tests of ${this.circumstances.program.name} alone, to tell whose reports are whose`);
    const { sites, reasons } = await this.launch({
      frameworks: [this.framework],
      selection: { tests, keepsResults: true },
      isTrial: true,
    });
    this.trialsMs += performance.now() - startedAt;
    const keys = new Set(sites.map(({ report }) => siteKeyOf(report)));
    this.trials.set(id, { keys, isCutShort: reasons.some(({ code }) => OF_A_CUT.includes(code)) });
    return this.trials.get(id);
  }
}

/** Catch2's first test is taken to begin with the launch, which may have started no program at all. */
function hasRun(launched: Launched): launched is Launched & { trail: Trail } {
  const { trail, reasons } = launched;
  return trail !== undefined && (trail.timeline.clock > 1 || !reasons.some(({ code }) => OF_NO_START.includes(code)));
}

const hasLostContext = ({ sites }: Launched): boolean =>
  sites.some((site) => [site, ...site.consequences].some(({ report }) => isStickyError(report)));
