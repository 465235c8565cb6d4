import type { Standing } from "@/core/evidence/known";
import type { Anchor } from "@/core/identity/anchor";
import { FINGERPRINT_VERSION } from "@/core/identity/fingerprint";
import type { Keys } from "@/core/identity/keys";
import type { Part } from "@/core/identity/parts";
import type { Status } from "@/core/schema/vocabulary";
import { Prisma, type Transaction } from "@/app/_server/platform/db";
import { slicesOf } from "@/app/_server/platform/pace";
import { standingColumns } from "../status/seen";
import type { Face, PreparedRun } from "./prepare";
import type { RunPlace } from "./runs";

const KEYS_A_STEP = 1000;

/** Where one run saw a finding. */
export interface Mark {
  seen: { anchor: Anchor };
  run: RunPlace;
}

/** A finding, as ingest follows it through the runs of an upload. */
export interface Tracked extends Standing {
  /** 0 until a new finding is stored. */
  id: number;
  /** The finding that speaks for it, if it was merged. `status` and the standing are that one's. */
  mergedIntoId: number | null;
  /** Set when it was split off another finding, and takes a part of whatever that one is matched with. */
  split: { from: number; part: Part } | null;
  status: Status;
  face: Face;
  /** Those that had seen it before the upload. */
  targets: string[];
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

/** The project's findings that share a key with a bug of these runs, and all that are split from those, oldest first. */
export async function loadKnown(tx: Transaction, projectId: number, runs: PreparedRun[]): Promise<Tracked[]> {
  const faces = runs.flatMap(({ bugs }) => bugs.map(({ face }) => face));
  const builds = [...new Set(runs.map(({ build }) => build))];
  const known = new Map<number, Tracked>();
  for (const key of ["fingerprint", "trace", "excerpt"] as const) {
    for (const slice of slicesOf([...new Set(faces.flatMap((face) => face[key] ?? []))], KEYS_A_STEP)) {
      const ids = (await findAlike(tx, projectId, sharing(key, slice, runs))).filter((id) => !known.has(id));
      for (const some of slicesOf(ids))
        for (const finding of await readKnown(tx, builds, some)) known.set(finding.id, finding);
    }
  }
  return [...known.values()].sort((a, b) => a.id - b.id);
}

/**
 * Thousands of findings may have one line's text. Only those that these targets saw can have been renamed, which is
 * left to the matching if one was split, or last seen on another branch.
 */
function sharing(key: keyof Keys, values: string[], runs: PreparedRun[]): Prisma.Sql {
  const shares = Prisma.sql`${Prisma.raw(key)} = ANY(${values}::text[])`;
  if (key !== "excerpt") return shares;
  const targets = [...new Set(runs.flatMap(({ run }) => [run.target, run.formerTarget ?? run.target]))];
  return Prisma.sql`${shares} AND (targets && ${targets}::text[] OR shown_run_id <> last_run_id
    OR id = ANY(ARRAY(SELECT split_from_id FROM findings WHERE split_from_id IS NOT NULL)) OR split_from_id IS NOT NULL)`;
}

async function findAlike(tx: Transaction, projectId: number, condition: Prisma.Sql): Promise<number[]> {
  // A project that has grown since it was last analysed seems small, and the planner would read all of it.
  const rows = await tx.$queryRaw<{ id: number }[]>`
    WITH RECURSIVE alike AS (
      SELECT id, project_id, split_from_id FROM findings WHERE ${condition}
      UNION
      SELECT kin.id, kin.project_id, kin.split_from_id
      FROM alike JOIN findings kin ON kin.split_from_id = alike.id OR kin.id = alike.split_from_id)
    SELECT id FROM alike WHERE project_id = ${projectId}`;
  return rows.map(({ id }) => id);
}

function readKnown(tx: Transaction, builds: string[], ids: number[]): Promise<Tracked[]> {
  return tx.$queryRaw<Tracked[]>`
    SELECT f.id, f.targets, f.merged_into_id AS "mergedIntoId", root.status, ${standingColumns("root")},
      CASE WHEN f.split_from_id IS NOT NULL
        THEN json_build_object('from', f.split_from_id, 'part', f.split_rule) END AS split,
      json_build_object('kind', f.kind, 'title', f.title, 'file', f.file, 'line', f.line, 'symbol', f.symbol, 'search', f.search,
        'fingerprint', f.fingerprint, 'trace', f.trace, 'excerpt', f.excerpt) AS face,
      ${markAt("f.shown_run_id")} AS shown,
      ${markAt("f.last_run_id")} AS last,
      ARRAY(SELECT build || ' ' || key FROM sites WHERE finding_id = f.id AND build = ANY(${builds}::text[])) AS sites
    FROM findings f JOIN findings root ON root.id = coalesce(f.merged_into_id, f.id)
    WHERE f.id = ANY(${ids}::int[]) AND f.fingerprint_version = ${FINGERPRINT_VERSION}`;
}
