import { groupBy } from "../group";
import type { Status } from "../vocabulary";
import { couldHaveSeen, shardOf } from "./could-have-seen";
import { compareRevisions, type HistoryRun, type Hit, type Member, type Revision, type Step, stepsOf } from "./history";
import { advance, isClear, type Lane, newLane } from "./lane";

export interface Judgement {
  status: Status;
  /** Empty if the default branch never saw the finding. */
  lanes: Lane[];
  /** The first sighting, or the first since the last fix that did not hold. */
  firstBad: Hit | null;
  /** The revision whose runs completed the evidence, while the finding is fixed. */
  fixedIn: Revision | null;
}

/** A finding's status, from the default branch's runs alone. The order of `runs` does not matter. */
export function judge(members: Member[], runs: HistoryRun[]): Judgement {
  const lanes = new Map<string, Lane>();
  let verdict: Omit<Judgement, "lanes"> = { status: "open", firstBad: null, fixedIn: null };
  for (const step of stepsOf(members, runs)) {
    takeStep(lanes, step);
    const [hit] = step.hits;
    if (hit && verdict.status === "fixed") verdict = { status: "regressed", firstBad: hit, fixedIn: null };
    else if (hit) verdict.firstBad ??= hit;
    else if (verdict.status !== "fixed" && lanes.size > 0 && [...lanes.values()].every(isClear)) {
      verdict = { ...verdict, status: "fixed", fixedIn: step.runs[0]?.revision ?? null };
    }
  }
  return { ...verdict, lanes: [...lanes.values()] };
}

function takeStep(lanes: Map<string, Lane>, { runs, hits }: Step): void {
  for (const { seen } of hits) {
    const key = JSON.stringify([seen.kind, seen.target, seen.tool, seen.gpu, shardOf(seen)]);
    lanes.set(key, { ...(lanes.get(key) ?? newLane(seen)), seen });
  }
  const sighted = new Set(hits.map(({ run }) => run.id));
  const byTarget = groupBy(runs, (run) => run.target);
  for (const [key, lane] of lanes) lanes.set(key, advance(lane, byTarget.get(lane.seen.target) ?? [], sighted));
}

/** The newest revision before a sighting at which a run could have seen the finding, and none did. */
export function lastGoodBefore({ run: bad, seen }: Hit, members: Member[], runs: HistoryRun[]): Revision | null {
  const earlier = runs.filter((run) => compareRevisions(run.revision, bad.revision) < 0);
  const good = stepsOf(members, earlier)
    .flatMap((step) => (step.hits.length > 0 ? [] : step.runs))
    .findLast((run) => !run.dirty && couldHaveSeen(run, seen));
  return good?.revision ?? null;
}
