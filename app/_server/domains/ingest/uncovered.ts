// Fingerprint 1 stored the first report of a helper's leak or failed call, and only counted those of its other callers.
import { groupBy } from "@/core/base/group";
import { isThroughHelpers } from "@/core/identity/callers";
import { sortOf } from "@/core/identity/fingerprint";
import { Prisma, type Transaction } from "@/app/_server/platform/db";
import type { Tracked } from "./known";
import type { Sighted } from "./match";
import type { StoredRun } from "./runs";

type Seen = Sighted & { finding: Tracked };

/** A sighting by a run of that release. */
interface Counted {
  findingId: number;
  count: number;
  raw: string;
  target: string;
  dirty: boolean;
  onDefaultBranch: boolean;
}

/**
 * Merges a new caller into the stored finding that had counted it, as regrouping would have. The proof is a stored run
 * of the same code or the same log, with as many reports as the callers now have between them.
 */
export async function mergeUncovered(
  tx: Transaction,
  projectId: number,
  matched: Map<Tracked, Sighted[]>,
): Promise<void> {
  const seen = [...matched].flatMap(([finding, sightings]) =>
    isThroughHelpers(finding.face.kind) ? sightings.map((sighting) => ({ finding, ...sighting })) : [],
  );
  const byHelper = groupBy(seen, ({ run, bug: { face } }) => [run.id, face.kind, face.file, face.line].join());
  const mixed = [...byHelper.values()].filter((callers) => callers.some(isFresh) && !callers.every(isFresh));
  if (mixed.length === 0) return;
  const counted = await readCounted(tx, projectId, mixed.flat());
  for (const callers of counted.size > 0 ? mixed : []) {
    for (const alike of groupBy(callers, (caller) => JSON.stringify(sortOf(reportOf(caller)))).values()) {
      const fresh = alike.filter(isFresh);
      const uncounted = fresh.reduce((sum, { bug }) => sum + bug.count, 0);
      const first = alike.find((caller) =>
        counted
          .get(caller.finding.id)
          ?.some((then) => then.count === caller.bug.count + uncounted && proves(then, caller)),
      );
      if (first) for (const { finding } of fresh) mergeInto(first.finding, finding, matched);
    }
  }
}

const isFresh = ({ finding }: Seen): boolean => finding.id === 0;
const reportOf = ({ bug }: Seen) => bug.payload.readReports().sites[0]!.report;

async function readCounted(tx: Transaction, projectId: number, seen: Seen[]): Promise<Map<number, Counted[]>> {
  const rows = await tx.$queryRaw<Counted[]>`
    SELECT s.finding_id AS "findingId", s.count, s.sites -> 0 -> 'report' ->> 'raw' AS raw, r.target, r.dirty,
      r.on_default_branch AS "onDefaultBranch"
    FROM runs r JOIN sightings s ON s.run_id = r.id
    WHERE r.project_id = ${projectId} AND r.named IS NULL AND ${sameCommit(seen[0]!.run)}
      AND s.finding_id = ANY(${seen.map(({ finding }) => finding.id)}::int[]) AND s.count > 1`;
  return groupBy(rows, ({ findingId }) => findingId);
}

const sameCommit = ({ commit }: StoredRun): Prisma.Sql =>
  commit === null ? Prisma.sql`r.commit IS NULL` : Prisma.sql`r.commit = ${commit}`;

function proves(then: Counted, caller: Seen): boolean {
  const { run, finding } = caller;
  // A caller that only a branch has shown must not pass as one that the default branch has.
  if (run.onDefaultBranch ? !then.onDefaultBranch : finding.spans?.length) return false;
  const isSameRun = run.buildIsCertain && !then.dirty && [run.run.target, run.run.formerTarget].includes(then.target);
  return (run.commit !== null && isSameRun) || then.raw === reportOf(caller).raw;
}

function mergeInto(first: Tracked, finding: Tracked, matched: Map<Tracked, Sighted[]>): void {
  const sightings = matched.get(finding) ?? [];
  finding.mergedIntoId = first.mergedIntoId ?? first.id;
  // Last, because the first of a family tells the standing of all.
  matched.delete(finding);
  matched.set(
    finding,
    sightings.map((sighting) => ({ ...sighting, isNew: false })),
  );
}
