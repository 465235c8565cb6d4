import type { Standing } from "@/core/evidence/known";
import type { Anchor } from "@/core/identity/anchor";
import { FINGERPRINT_VERSION } from "@/core/identity/fingerprint";
import type { Part } from "@/core/identity/parts";
import type { Status } from "@/core/vocabulary";
import { Prisma, type Transaction } from "@/app/_server/platform/db";
import { slicesOf } from "@/app/_server/platform/pace";
import { standingColumns } from "../status/seen";
import type { Face, PreparedRun } from "./prepare";
import type { RunPlace } from "./runs";

const FINGERPRINTS_A_STEP = 250;

/** Where one run saw a finding. */
export interface Mark {
  seen: { anchor: Anchor };
  run: RunPlace;
}

/** A finding, as ingest follows it through the runs of an upload. */
export interface Tracked extends Standing {
  /** 0 until a new finding is stored. */
  id: number;
  fingerprint: string;
  /** The finding that speaks for it, if it was merged. `status` and the standing are that one's. */
  mergedIntoId: number | null;
  /** Set when it was split off another finding, and takes a part of whatever that one is matched with. */
  split: { from: number; part: Part } | null;
  status: Status;
  face: Face;
  /** Its newest sighting with the default branch first, and its newest on any branch. */
  shown: Mark;
  last: Mark;
  /** Its sites in the upload's builds, as `siteInBuild` writes them. */
  sites: string[];
}

export const siteInBuild = (build: string, key: string): string => `${build} ${key}`;

const markAt = (runColumn: string): Prisma.Sql => Prisma.sql`(
  SELECT json_build_object('seen', json_build_object('anchor', s.anchor), 'run', json_build_object(
    'id', r.id, 'onDefaultBranch', r.on_default_branch, 'commit', r.commit,
    'committedAt', extract(epoch FROM r.committed_at) * 1000, 'startedAt', extract(epoch FROM r.started_at) * 1000))
  FROM sightings s JOIN runs r ON r.id = s.run_id WHERE s.finding_id = f.id AND s.run_id = ${Prisma.raw(runColumn)})`;

/** The project's findings that share a fingerprint with a bug of these runs, oldest first. */
export async function loadKnown(tx: Transaction, projectId: number, runs: PreparedRun[]): Promise<Tracked[]> {
  const fingerprints = [...new Set(runs.flatMap(({ bugs }) => bugs.map((bug) => bug.fingerprint)))];
  const scope = { projectId, builds: [...new Set(runs.map(({ build }) => build))] };
  const known: Tracked[][] = [];
  for (const slice of slicesOf(fingerprints, FINGERPRINTS_A_STEP)) known.push(await readKnown(tx, scope, slice));
  return known.flat().sort((a, b) => a.id - b.id);
}

function readKnown(
  tx: Transaction,
  { projectId, builds }: { projectId: number; builds: string[] },
  fingerprints: string[],
): Promise<Tracked[]> {
  // A project that has grown since it was last analysed seems small, and the planner would read all of it.
  return tx.$queryRaw<Tracked[]>`
    WITH alike AS MATERIALIZED (
      SELECT id, project_id, fingerprint, fingerprint_version, merged_into_id, split_from_id, split_rule,
        kind, title, file, line, symbol, search, shown_run_id, last_run_id
      FROM findings WHERE fingerprint = ANY(${fingerprints}::text[]))
    SELECT f.id, f.fingerprint, f.merged_into_id AS "mergedIntoId", root.status, ${standingColumns("root")},
      CASE WHEN f.split_from_id IS NOT NULL
        THEN json_build_object('from', f.split_from_id, 'part', f.split_rule) END AS split,
      json_build_object('kind', f.kind, 'title', f.title, 'file', f.file, 'line', f.line,
                        'symbol', f.symbol, 'search', f.search) AS face,
      ${markAt("f.shown_run_id")} AS shown,
      ${markAt("f.last_run_id")} AS last,
      ARRAY(SELECT build || ' ' || key FROM sites WHERE finding_id = f.id AND build = ANY(${builds}::text[])) AS sites
    FROM alike f JOIN findings root ON root.id = coalesce(f.merged_into_id, f.id)
    WHERE f.project_id = ${projectId} AND f.fingerprint_version = ${FINGERPRINT_VERSION}`;
}
