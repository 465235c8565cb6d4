// Why a finding has its status, for its page and the API.
import { ranksOf } from "@/core/evidence/checks";
import { History, type Revision } from "@/core/evidence/history";
import { judge, lastGood } from "@/core/evidence/judge";
import { isSampled, needsOf } from "@/core/evidence/needs";
import { shardOf } from "@/core/evidence/run";
import { cleanChecksNeeded, type Watch } from "@/core/evidence/watch";
import { testsOf } from "@/core/schema/suite";
import { getDb, type Project } from "@/app/_server/platform/db";
import { loadFamilies, loadHistory, loadRetirements } from "./history";
import { type Matrix, readMatrix } from "./matrix";

/** How far before the first sighting to look for a good commit. */
const EARLIER_REVISIONS = 200;

export interface Landmark {
  /** Null for an upload with no commit. */
  commit: string | null;
  at: Date;
}

export interface WatchEvidence extends Pick<Watch, "hits" | "misses" | "clean"> {
  target: string;
  tool: string | null;
  gpu: string | null;
  shard: string | null;
  /** The fewest that a run must have. */
  ranks: number;
  /** What a run must have turned on. */
  settings: string[];
  /** What a run may leave out, because the sighting did. */
  narrowing: Record<string, string>;
  /** The tests that have to be clean. With none, all of the target's. */
  tests: string[];
  /** Otherwise its own tests are enough, whatever becomes of the others. */
  needsWholeRun: boolean;
  sampled: boolean;
  needed: number;
}

export interface FindingEvidence {
  /** Otherwise `watches` tell of runs that nothing proves to be the default branch's. */
  onDefaultBranch: boolean;
  lastGood: Landmark | null;
  firstBad: Landmark | null;
  fixedIn: Landmark | null;
  watches: WatchEvidence[];
  matrix: Matrix;
}

export async function readEvidence(project: Project, finding: { id: string }): Promise<FindingEvidence> {
  const [families, retirements] = await Promise.all([
    loadFamilies(getDb(), [Number(finding.id)]),
    loadRetirements(getDb(), project.id),
  ]);
  const members = families.flatMap((family) => family.members);
  const history = new History(await loadHistory(getDb(), project.id, families, EARLIER_REVISIONS));
  const judgement = judge(members, history, retirements);
  const span = judgement.spans.at(-1);
  const [good, firstBad, fixedIn, matrix] = await Promise.all([
    landmarkOf(lastGood(judgement, members, history)),
    landmarkOf(span?.from.revision),
    landmarkOf(span?.end?.fixed.revision),
    readMatrix(project, families, history, judgement.onDefaultBranch ? span : undefined),
  ]);
  const { onDefaultBranch, watches } = judgement;
  return { onDefaultBranch, lastGood: good, firstBad, fixedIn, watches: watches.map(describeWatch), matrix };
}

/** A draft has none. */
async function landmarkOf(revision: Revision | null | undefined): Promise<Landmark | null> {
  if (!revision) return null;
  return getDb().revision.findUnique({ where: { id: revision.id }, select: { commit: true, at: true } });
}

function describeWatch(watch: Watch): WatchEvidence {
  const { sighting, hits, misses, clean } = watch;
  const { scope, run } = sighting;
  return {
    ...{ target: scope.target, tool: scope.tool, gpu: scope.gpu, shard: shardOf(run), hits, misses, clean },
    ranks: ranksOf(sighting),
    settings: needsOf(scope, sighting).flatMap(({ words }) => words ?? []),
    narrowing: scope.narrowing ?? {},
    tests: testsOf(sighting.witnesses),
    needsWholeRun: sighting.needsWholeRun || !run.suite?.uncleared,
    sampled: isSampled(scope, sighting),
    needed: cleanChecksNeeded(watch),
  };
}
