// Rows go to the database as one text, hundreds a statement: several times faster than Prisma's createMany.
import { setImmediate } from "node:timers/promises";
import type { Revision } from "@/core/evidence/history";
import { FINGERPRINT_VERSION } from "@/core/identity/fingerprint";
import { testsOf } from "@/core/schema/suite";
import type { Transaction } from "@/app/_server/platform/db";
import { jsonBatches, textBatches } from "@/app/_server/platform/pace";
import { firstDerived } from "../status/arrival";
import type { Tracked } from "./known";
import type { Sighted } from "./match";
import type { PreparedBug } from "./prepare";
import { assignIds } from "./runs";

export const countOf = (sightings: Sighted[]): number => sightings.reduce((sum, { bug }) => sum + bug.count, 0);

/** Stores findings with their sightings and sites, and gives the new ones their ids. */
export async function writeFindings(
  tx: Transaction,
  projectId: number,
  seen: Map<Tracked, Sighted[]>,
  revision: Revision | null,
): Promise<void> {
  const unnumbered = [...seen.keys()].filter(({ id }) => id === 0);
  await assignIds(tx, "findings", unnumbered);
  const entries = [...seen];
  const findings = rowsOf(entries, (finding, sightings) => [
    {
      ...findingRow(projectId, finding, sightings),
      ...firstDerived(
        sightings.map(({ run }) => run),
        revision,
      ),
    },
  ]);
  await inBatches(jsonBatches(findings), (rows) => upsertFindings(tx, rows));
  await writeSightings(
    tx,
    entries.map(([{ id }, sightings]) => [id, sightings]),
  );
}

export interface StoredSighting {
  run: { id: number; build: string };
  bug: PreparedBug;
  isNew: boolean;
}

/** Stores the sightings of findings, given by id, and adds their sites to the index. */
export async function writeSightings(tx: Transaction, entries: [number, StoredSighting[]][]): Promise<void> {
  // Lines of tab-separated fields, because JSON within JSON would be parsed three times.
  await inBatches(
    sightingBatches(entries),
    (lines) => tx.$executeRaw`
      INSERT INTO sightings (finding_id, run_id, is_new, count, anchor, sites, snippets, tests)
      SELECT f[1]::int, f[2]::int, f[3]::boolean, f[4]::float8, f[5]::json, f[6]::json, f[7]::json,
        ARRAY(SELECT json_array_elements_text(f[8]::json))
      FROM (SELECT string_to_array(unnest(string_to_array(${lines}::text, chr(10))), chr(9)) OFFSET 0) AS line (f)`,
  );
  await inBatches(
    jsonBatches(rowsOf(entries, siteRows)),
    (rows) => tx.$executeRaw`
      INSERT INTO sites AS old SELECT * FROM json_populate_recordset(null::sites, ${rows}::json)
      ON CONFLICT (finding_id, build, key) DO UPDATE SET
        count = old.count + excluded.count, run_id = least(old.run_id, excluded.run_id)`,
  );
}

/** Makes each batch while the database writes the one before. */
async function inBatches(batches: Generator<string>, write: (batch: string) => Promise<unknown>): Promise<void> {
  for (let batch = batches.next(); !batch.done;) {
    [, batch] = await Promise.all([write(batch.value), setImmediate().then(() => batches.next())]);
  }
}

/** A known finding's review is left alone: a person may be changing it at this moment. */
async function upsertFindings(tx: Transaction, rows: string): Promise<void> {
  await tx.$executeRaw`
    INSERT INTO findings AS old SELECT * FROM json_populate_recordset(null::findings, ${rows}::json)
    ON CONFLICT (id) DO UPDATE SET
      shown_run_id = excluded.shown_run_id, last_run_id = excluded.last_run_id,
      fingerprint = excluded.fingerprint, trace = excluded.trace, excerpt = excluded.excerpt,
      kind = excluded.kind, title = excluded.title, file = excluded.file, line = excluded.line,
      symbol = excluded.symbol, search = excluded.search,
      on_default_branch = old.on_default_branch OR excluded.on_default_branch,
      tools = ARRAY(SELECT DISTINCT unnest(old.tools || excluded.tools) ORDER BY 1),
      targets = ARRAY(SELECT DISTINCT unnest(old.targets || excluded.targets) ORDER BY 1),
      tests = CASE WHEN old.tests @> excluded.tests THEN old.tests
        ELSE ARRAY(SELECT DISTINCT unnest(old.tests || excluded.tests) ORDER BY 1) END,
      count = old.count + excluded.count, run_count = old.run_count + excluded.run_count,
      first_seen_at = least(old.first_seen_at, excluded.first_seen_at),
      last_seen_at = greatest(old.last_seen_at, excluded.last_seen_at)`;
}

/**
 * Counts, tools, targets and tests are this upload's share, which the statement adds to what is there. A column that is left
 * out here is written as NULL, whatever its default.
 */
function findingRow(projectId: number, finding: Tracked, sightings: Sighted[]): object {
  const { id, status, review, face, shown, last } = finding;
  const tools = sightings.flatMap(({ run, bug }) => run.run.tool ?? bug.tools);
  return {
    id,
    status,
    review,
    project_id: projectId,
    version: 0,
    merged_into_id: finding.mergedIntoId,
    fingerprint_version: FINGERPRINT_VERSION,
    on_default_branch: shown.run.onDefaultBranch,
    shown_run_id: shown.run.id,
    last_run_id: last.run.id,
    tools: [...new Set(tools)].sort(),
    targets: [...new Set(sightings.map(({ run }) => run.run.target))].sort(),
    tests: testsOf(sightings.map(({ bug }) => bug)).sort(),
    count: countOf(sightings),
    run_count: sightings.length,
    first_seen_at: new Date(
      sightings.reduce((first, { run }) => Math.min(first, run.startedAt), Infinity),
    ).toISOString(),
    last_seen_at: new Date(last.run.startedAt).toISOString(),
    ...face,
  };
}

function* sightingBatches(entries: [number, StoredSighting[]][]): Generator<string> {
  const sightings = rowsOf(entries, (id, own) => own.map((sighting) => ({ id, ...sighting })));
  const lines = textBatches(sightings, ({ id, run, bug, isNew }) =>
    [id, run.id, isNew, bug.count, bug.payload.content.toString(), JSON.stringify(bug.tests)].join("\t"),
  );
  for (const batch of lines) yield batch.join("\n");
}

/** One row for each site, as a statement may not update a row twice. */
function siteRows(findingId: number, sightings: StoredSighting[]): object[] {
  const rows = new Map<string, { count: number }>();
  for (const { run, bug } of sightings) {
    for (const { key, pc, kind, token, count } of bug.index) {
      const first = rows.get(run.build + key);
      const row = { finding_id: findingId, build: run.build, run_id: run.id, key, pc, kind, token, count };
      if (first) first.count += count;
      else rows.set(run.build + key, row);
    }
  }
  return [...rows.values()];
}

/** Rows are made as their batch is due, so that the thread is never held for all of them. */
function* rowsOf<Key, Value, Row>(entries: [Key, Value][], make: (key: Key, value: Value) => Row[]): Generator<Row> {
  for (const entry of entries) yield* make(...entry);
}
