// An exact total costs SQL a visit to every row that it counts, so each board keeps what lists need in memory. That is
// only a copy: every use first asks the database for the findings that were written since, on whichever board.
import { getDb, type Transaction } from "@/app/_server/platform/db";
import { forEachPaced } from "@/app/_server/platform/pace";
import { singleton } from "@/app/_server/platform/runtime";
import { Catalog, type Row } from "./catalog";

const ROWS_A_QUERY = 1000;
/** Past this many findings, the catalogs that were used longest ago are dropped. */
const FINDINGS_KEPT = 500_000;
/** A finding needs about 15. The rest was left behind by edits, and goes when the catalog is read anew. */
const MOST_WEIGHT_A_FINDING = 500;

interface Copy {
  catalog: Catalog;
  /** The highest `findings.stamp` in it. */
  stamp: number;
  /** When the database started. One that was restored or failed over may have gone back in time. */
  epoch: string | null;
  /** The end of the line of those who use it. */
  turn: Promise<unknown>;
}

interface Changes {
  epoch: string;
  newest: number;
  upTo: number | null;
  rows: Row[] | null;
}

/** Calls `use` with the project's catalog, which then holds every change that was committed before this call. */
export function withCatalog<T>(projectId: number, use: (catalog: Catalog) => T): Promise<T> {
  const copy = copyOf(projectId);
  const result = copy.turn.then(() => catchUp(projectId, copy)).then(() => use(copy.catalog));
  copy.turn = result.catch(() => {});
  return result;
}

/** For a change to what the catalog holds of these findings that does not write their rows. Lock the project first. */
export async function restamp(tx: Transaction, ids: number[]): Promise<void> {
  await tx.$executeRaw`UPDATE findings SET stamp = DEFAULT WHERE id = ANY(${ids}::int[])`;
}

function copyOf(projectId: number): Copy {
  const copies = singleton("catalogs", () => new Map<number, Copy>());
  const copy = copies.get(projectId) ?? { catalog: new Catalog(), stamp: 0, epoch: null, turn: Promise.resolve() };
  copies.delete(projectId);
  let kept = [...copies.values()].reduce((sum, { catalog }) => sum + catalog.size, 0);
  for (const [id, { catalog }] of copies) {
    if (kept > FINDINGS_KEPT) copies.delete(id);
    kept -= catalog.size;
  }
  copies.set(projectId, copy);
  return copy;
}

/** Whoever writes findings holds their project's lock, so a project's stamps are committed in rising order. */
async function catchUp(projectId: number, copy: Copy): Promise<void> {
  let changes = await readChanges(projectId, copy.stamp);
  const isWorn = copy.catalog.weight > copy.catalog.size * MOST_WEIGHT_A_FINDING;
  if (copy.stamp > 0 && (changes.epoch !== copy.epoch || changes.newest < copy.stamp || isWorn)) {
    Object.assign(copy, { catalog: new Catalog(), stamp: 0 });
    changes = await readChanges(projectId, 0);
  }
  copy.epoch = changes.epoch;
  while (changes.rows && changes.upTo !== null) {
    const { rows, upTo, newest } = changes;
    // The database reads the next rows while this thread takes in the last.
    const next = upTo < newest ? readChanges(projectId, upTo) : null;
    next?.catch(() => {});
    await forEachPaced(rows, (row) => copy.catalog.put(row));
    copy.stamp = upTo;
    if (!next) return;
    changes = await next;
  }
}

async function readChanges(projectId: number, after: number): Promise<Changes> {
  const [changes] = await getDb().$queryRaw<[Changes]>`
    SELECT pg_postmaster_start_time()::text AS epoch, max(f.stamp)::float8 AS "upTo",
      (SELECT coalesce(max(stamp), 0) FROM findings WHERE project_id = ${projectId})::float8 AS newest,
      json_agg(json_build_array(f.id, f.title, coalesce(f.file, ''), coalesce(f.line, 0), f.count, f.run_count,
        round(date_part('epoch', f.first_seen_at) * 1000), round(date_part('epoch', f.last_seen_at) * 1000), f.search,
        json_build_object('mergedIntoId', f.merged_into_id, 'status', f.status, 'review', f.review, 'kind', f.kind,
          'assignee', f.assignee, 'onDefaultBranch', f.on_default_branch,
          'tools', coalesce(f.tools, '{}'), 'targets', coalesce(f.targets, '{}'),
          'rules', ARRAY(SELECT rule_id FROM suppressions WHERE finding_id = f.id AND run_id = f.shown_run_id))::text
      )) AS rows
    FROM (SELECT * FROM findings WHERE project_id = ${projectId} AND stamp > ${after}::int8
      ORDER BY stamp LIMIT ${ROWS_A_QUERY}) f`;
  return changes;
}
