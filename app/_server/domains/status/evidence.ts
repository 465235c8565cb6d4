// Why a finding has its status, for its page and the API.
import { isSampled, settingsNeeded, shardOf } from "@/core/status/could-have-seen";
import type { Revision } from "@/core/status/history";
import { judge, lastGoodBefore } from "@/core/status/judge";
import { cleanRunsNeeded, type Lane } from "@/core/status/lane";
import { getDb, type Project } from "@/app/_server/platform/db";
import type { FindingItem } from "../findings/list";
import { loadFamilies, loadHistory } from "./history";
import { type Matrix, readMatrix } from "./matrix";

/** How far before the first sighting to look for a good commit. */
const EARLIER_RUNS = 1000;

export interface Landmark {
  /** Null for an upload with no commit, or with uncommitted changes. */
  commit: string | null;
  at: Date;
}

export interface LaneEvidence extends Pick<Lane, "hits" | "misses" | "clean"> {
  target: string;
  tool: string | null;
  gpu: string | null;
  shard: string | null;
  /** What a run must have turned on. */
  settings: string[];
  sampled: boolean;
  needed: number;
}

export interface FindingEvidence {
  lastGood: Landmark | null;
  firstBad: Landmark | null;
  fixedIn: Landmark | null;
  lanes: LaneEvidence[];
  matrix: Matrix;
}

export async function readEvidence(project: Project, finding: FindingItem): Promise<FindingEvidence> {
  const families = await loadFamilies(getDb(), [Number(finding.id)]);
  const members = families.flatMap((family) => family.members);
  const runs = await loadHistory(getDb(), project.id, families, EARLIER_RUNS);
  const { lanes, firstBad, fixedIn } = judge(members, runs);
  const [good, bad, fixed, matrix] = await Promise.all([
    landmarkOf(firstBad && lastGoodBefore(firstBad, members, runs)),
    landmarkOf(firstBad?.run.revision),
    landmarkOf(fixedIn),
    readMatrix(project, finding, { from: firstBad?.run.revision, to: fixedIn }),
  ]);
  return { lastGood: good, firstBad: bad, fixedIn: fixed, lanes: lanes.map(describeLane), matrix };
}

async function landmarkOf(revision: Revision | null | undefined): Promise<Landmark | null> {
  if (!revision) return null;
  return getDb().revision.findUnique({ where: { id: revision.id }, select: { commit: true, at: true } });
}

function describeLane(lane: Lane): LaneEvidence {
  const { seen, hits, misses, clean } = lane;
  const { target, tool, gpu } = seen;
  const needs = { settings: settingsNeeded(seen), sampled: isSampled(seen), needed: cleanRunsNeeded(lane) };
  return { target, tool, gpu, shard: shardOf(seen), hits, misses, clean, ...needs };
}
