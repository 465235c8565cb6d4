// Keeps what is stored of each finding equal to what `judge` says of its whole history.
import { History } from "@/core/evidence/history";
import { judge, type Judgement, ownSpans, type Span, type Turn, turnsOf } from "@/core/evidence/judge";
import type { Status } from "@/core/schema/vocabulary";
import type { Transaction } from "@/app/_server/platform/db";
import { slicesOf } from "@/app/_server/platform/pace";
import { type Family, judgeEach, loadFamilies, loadHistory, loadRetirements } from "./history";
import { turnColumns, type TurnColumns } from "./turns";

/** The derived columns of a finding. */
export interface Derived extends TurnColumns {
  status: Status;
  on_default_branch: boolean;
  fixed_at: Date | null;
  spans: Span[] | null;
}

function derivedOf(judgement: Judgement): Derived {
  const spans = ownSpans(judgement);
  const fixed = judgement.spans.at(-1)?.end?.fixed;
  return {
    status: judgement.status,
    on_default_branch: judgement.onDefaultBranch,
    fixed_at: fixed ? new Date(fixed.revision.at) : null,
    spans: judgement.spans.length > 0 ? spans : null,
    ...turnColumns(spans),
  };
}

export interface StatusChange {
  before: Family;
  after: Derived;
  /** Those after it first opened, which its history tells. */
  turns: Turn[];
}

/**
 * Judges these findings, none of them merged, and stores what comes out. Returns the changes. `causeId` is a run of
 * the upload that calls for it: all else that is stored is then right already.
 */
export async function rejudge(
  tx: Transaction,
  projectId: number,
  ids: number[],
  causeId?: number,
): Promise<StatusChange[]> {
  if (ids.length === 0) return [];
  const retirements = await loadRetirements(tx, projectId);
  const changes: StatusChange[] = [];
  for (const slice of slicesOf(ids)) {
    const families = await loadFamilies(tx, slice);
    const history = new History(await loadHistory(tx, projectId, families));
    const results = await judgeEach(families, (members) => {
      const judgement = judge(members, history, retirements);
      return { after: derivedOf(judgement), turns: turnsOf(judgement.spans).slice(1) };
    });
    const judged = results.map(([before, result]) => ({ before, ...result }));
    const changed = judged.filter(isChange);
    await storeColumns(tx, changed);
    await storeTurns(tx, projectId, causeId === undefined ? judged : changed);
    if (causeId !== undefined) await recordReopened(tx, projectId, changed, causeId);
    changes.push(...changed);
  }
  return changes;
}

function isChange({ before, after }: StatusChange): boolean {
  const { status, onDefaultBranch, fixedAt, spans } = before;
  const now = [after.status, after.on_default_branch, after.fixed_at, after.spans];
  return JSON.stringify([status, onDefaultBranch, fixedAt, spans]) !== JSON.stringify(now);
}

async function storeColumns(tx: Transaction, changes: StatusChange[]): Promise<void> {
  if (changes.length === 0) return;
  const rows = changes.map(({ before, after }) => ({ id: before.id, ...after }));
  await tx.$executeRaw`
    UPDATE findings f SET (status, on_default_branch, fixed_at, spans, turns, opened_at, closed_at) =
      (c.status, c.on_default_branch, c.fixed_at, c.spans, c.turns, c.opened_at, c.closed_at)
    FROM json_populate_recordset(null::findings, ${JSON.stringify(rows)}::json) c WHERE f.id = c.id`;
}

/** Makes the `fixed` and `regressed` events those of the judgement. One that stays keeps its place among people's. */
async function storeTurns(tx: Transaction, projectId: number, changes: StatusChange[]): Promise<void> {
  if (changes.length === 0) return;
  const wanted = changes.flatMap(({ before, turns }) =>
    turns.map(({ type, runId, at }, index) => ({
      finding_id: before.id,
      n: index + 1,
      type,
      run_id: runId,
      at: new Date(at),
    })),
  );
  await tx.$executeRaw`
    WITH pairs AS (
      SELECT had.id, finding_id, n, wanted.type, wanted.run_id, wanted.at FROM (
        SELECT id, finding_id, row_number() OVER (PARTITION BY finding_id ORDER BY id)::int AS n FROM finding_events
        WHERE finding_id = ANY(${changes.map(({ before }) => before.id)}::int[]) AND type IN ('fixed', 'regressed')) had
      FULL JOIN json_to_recordset(${JSON.stringify(wanted)}::json)
        AS wanted(finding_id int, n int, type text, run_id int, at timestamptz) USING (finding_id, n)),
    dropped AS (DELETE FROM finding_events WHERE id = ANY(ARRAY(SELECT id FROM pairs WHERE type IS NULL))),
    moved AS (
      UPDATE finding_events e SET (type, run_id, at) = (p.type, p.run_id, p.at) FROM pairs p
      WHERE e.id = p.id AND p.type IS NOT NULL AND (e.type, e.run_id) IS DISTINCT FROM (p.type, p.run_id))
    INSERT INTO finding_events (project_id, finding_id, type, run_id, at)
    SELECT ${projectId}::int, finding_id, type, run_id, at FROM pairs WHERE id IS NULL ORDER BY finding_id, n`;
}

/** A fix that later evidence takes back leaves no `fixed` behind it, so this tells whoever saw it what became of it. */
async function recordReopened(
  tx: Transaction,
  projectId: number,
  changes: StatusChange[],
  runId: number,
): Promise<void> {
  const data = changes
    .filter(({ before, after }) => before.spans?.at(-1)?.end && after.status !== "fixed")
    .filter(({ before, after }) => (after.spans?.length ?? 0) <= (before.spans?.length ?? 0))
    .map(({ before }) => ({ projectId, findingId: before.id, type: "reopened", runId }));
  if (data.length > 0) await tx.findingEvent.createMany({ data });
}
