// A finding's status: what the default branch's revisions answer, one after the other.
import { append, groupBy, joined } from "../base/group";
import type { Status } from "../schema/vocabulary";
import { type Checks, keyOf, type Member, type Sighting } from "./checks";
import type { History, Revision, Step } from "./history";
import type { Run } from "./run";
import { isSameTarget } from "./scope";
import { afterHits, isClear, newWatch, type Watch } from "./watch";

/** A revision, with the first run that showed something there. */
export interface Mark {
  revision: Revision;
  runId: number;
  startedAt: number;
}

/** A stretch of the history that has the finding. */
export interface Span {
  from: Mark;
  /** Set once it is fixed: the first revision that was checked without it, and the one that completed the evidence. */
  end?: { gone: Mark; fixed: Mark };
}

/** A target or a kind of GPU that no longer runs, as of `at`. */
export interface Retirement {
  kind: string;
  name: string;
  at: number;
}

export interface Judgement {
  status: Status;
  /** Otherwise only drafts saw it, if anything did. A later revision can rule those out, but they make nothing known. */
  onDefaultBranch: boolean;
  spans: Span[];
  /** Those of targets and GPUs that still run. */
  watches: Watch[];
  /** The first sighting of the last span. */
  firstBad: Sighting | null;
}

export function markOf(revision: Revision, runs: Pick<Run, "id" | "startedAt">[]): Mark {
  const { id, startedAt } = runs.reduce((first, run) => (run.id < first.id ? run : first));
  return { revision, runId: id, startedAt };
}

/** What the finding's own runs come to in this history. */
interface Trace {
  onDefaultBranch: boolean;
  sightings: Map<Step, Sighting[]>;
  saw: Set<number>;
  /** The revisions at which any run saw it, for whatever branch. */
  seenAt: Set<Step>;
}

function traceOf(members: Member[], history: History): Trace {
  const found = members.map((member) => ({ member, places: history.find(member.runIds) }));
  const places = found.flatMap(({ places }) => places);
  const onDefaultBranch = places.some(({ run }) => run.role === "own");
  // Someone's local changes say nothing of the branch. They count only for a finding that it has never shown.
  const role = onDefaultBranch ? "own" : "draft";
  const sightings = new Map<Step, Sighting[]>();
  for (const { member, places } of found) {
    for (const { run, step } of places.sort((a, b) => a.run.id - b.run.id)) {
      if (run.role === role) for (const one of step.checks.sightingsBy([run], member)) append(sightings, step, one);
    }
  }
  const counted = places.filter(({ run }) => run.role === role || run.role === "visitor");
  const saw = new Set(counted.map(({ run }) => run.id));
  return { onDefaultBranch, sightings, saw, seenAt: new Set(counted.map(({ step }) => step)) };
}

export function judge(members: Member[], history: History, retirements: Retirement[] = []): Judgement {
  const trace = traceOf(members, history);
  const waived = waivers(trace, retirements);
  const watches = new Map<string, Watch>();
  const live = (): Watch[] =>
    [...watches].flatMap(([key, watch]) => (waived.get(key) === watch.sighting.run ? [] : watch));
  const spans: Span[] = [];
  let [firstBad, gone]: [Sighting?, Mark?] = [];
  const start = [...trace.sightings.keys()].reduce((least, { index }) => Math.min(least, index), Infinity);
  for (const step of history.steps.slice(start)) {
    const sightings = trace.sightings.get(step) ?? [];
    const clean = takeStep(watches, step, trace);
    const span = spans.at(-1);
    if (sightings.length > 0 && (!span || span.end)) {
      [firstBad] = sightings;
      spans.push({
        from: markOf(
          step.revision,
          sightings.map(({ run }) => run),
        ),
      });
    }
    if (trace.seenAt.has(step)) gone = undefined;
    else if (span && !span.end && clean.length > 0) {
      const mark = markOf(step.revision, clean);
      gone ??= mark;
      const counted = live().length > 0 ? live() : [...watches.values()];
      if (counted.every(isClear)) span.end = { gone, fixed: mark };
    }
  }
  const status = statusOf(spans, watches.size > 0 && live().length === 0);
  return { status, onDefaultBranch: trace.onDefaultBranch, spans, watches: live(), firstBad: firstBad ?? null };
}

function statusOf(spans: Span[], isRetired: boolean): Status {
  if (spans.at(-1)?.end) return "fixed";
  if (isRetired) return "retired";
  return spans.length > 1 ? "regressed" : "open";
}

const isDraft = ({ checks }: Step): boolean => checks.runs[0]?.role === "draft";

/** Moves the watches on by one revision. Returns the runs that stand for its clean checks. */
function takeStep(watches: Map<string, Watch>, step: Step, { sightings, saw, seenAt }: Trace): Run[] {
  for (const [key, alike] of groupBy(sightings.get(step) ?? [], keyOf)) {
    const watch = watches.get(key) ?? inherit(watches, alike[0]!);
    watches.set(key, { ...watch, sighting: sightingFor(alike, watch, step.checks) });
  }
  const { checks } = step;
  const clean: Run[] = [];
  for (const [key, watch] of watches) {
    const hits = sightings.has(step) ? checks.hits(watch.sighting, saw).length : 0;
    if (hits > 0) watches.set(key, afterHits(watch, hits, checks.misses(watch.sighting, saw).length));
    else if (isDraft(step)) continue;
    // A visitor saw it in this very commit, and no check of the branch's own takes that away.
    else if (seenAt.has(step) && !sightings.has(step)) watch.clean = 0;
    else {
      const whole = checks.wholeChecks(watch.sighting);
      watch.clean += whole.length;
      clean.push(...whole);
    }
  }
  return clean;
}

/** One stands for all of its scope. So it owes the tests of each, and those of the last that have not run since. */
function sightingFor(alike: Sighting[], last: Watch, checks: Checks): Sighting {
  const own = joined(alike.map(({ witnesses }) => witnesses));
  const witnesses = isClear(last) ? own : [...own, ...checks.stillOwed(last.sighting, own)];
  return { ...alike[0]!, witnesses, needsWholeRun: alike.some(({ needsWholeRun }) => needsWholeRun) };
}

/** The first release did not record all that narrowed a run. The same job's next sighting does, and takes its place. */
function inherit(watches: Map<string, Watch>, sighting: Sighting): Watch {
  const { scope, kind } = sighting;
  for (const [key, watch] of watches) {
    const former = watch.sighting.scope;
    if (former.narrowing !== null || scope.narrowing === null || watch.sighting.kind !== kind) continue;
    if (!isSameTarget(scope, former) || scope.tool !== former.tool || scope.gpu !== former.gpu) continue;
    watches.delete(key);
    return watch;
  }
  return newWatch(sighting);
}

/** By key, the runs whose sightings need no answer: the last of each scope, if its target or GPU was retired after it. */
function waivers({ sightings }: Trace, retirements: Retirement[]): Map<string, Run> {
  if (retirements.length === 0) return new Map();
  const isRetired = ({ run }: Sighting): boolean =>
    retirements.some(({ kind, name, at }) => name === (kind === "gpu" ? run.gpu : run.target) && run.startedAt <= at);
  const last = new Map<string, Sighting[]>();
  for (const [, own] of [...sightings].sort(([a], [b]) => a.index - b.index)) {
    for (const [key, alike] of groupBy(own, keyOf)) last.set(key, alike);
  }
  return new Map([...last].filter(([, alike]) => alike.every(isRetired)).map(([key, alike]) => [key, alike[0]!.run]));
}

/** The newest revision before the last span at which the finding was ruled out. */
export function lastGood({ spans, firstBad }: Judgement, members: Member[], history: History): Revision | null {
  const from = history.find(spans.slice(-1).map((span) => span.from.runId))[0]?.step;
  if (!from || !firstBad) return null;
  const seenAt = new Set(history.find(members.flatMap(({ runIds }) => runIds)).map(({ step }) => step));
  const isGood = (step: Step): boolean =>
    !isDraft(step) && !seenAt.has(step) && step.checks.wholeChecks(firstBad).length > 0;
  return history.steps.slice(0, from.index).findLast(isGood)?.revision ?? null;
}

export interface Turn {
  type: "opened" | "fixed" | "regressed";
  runId: number;
  /** When the run started. A late run of an old commit turns nothing back in time. */
  at: number;
}

/** When the finding opened, was fixed, came back, and so on. */
export function turnsOf(spans: Span[]): Turn[] {
  const turns: Turn[] = [];
  const add = (type: Turn["type"], { runId, startedAt }: Mark): void =>
    void turns.push({ type, runId, at: Math.max(startedAt, turns.at(-1)?.at ?? 0) });
  for (const { from, end } of spans) {
    add(turns.length === 0 ? "opened" : "regressed", from);
    if (end) add("fixed", end.fixed);
  }
  return turns;
}

/** The spans in which the default branch is answerable for the finding, and which make it known. */
export const ownSpans = ({ status, onDefaultBranch, spans }: Judgement): Span[] =>
  onDefaultBranch && status !== "retired" ? spans : [];
