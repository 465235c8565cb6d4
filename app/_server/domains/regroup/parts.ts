// The further bugs that a stored finding turns out to hold.
import { FINGERPRINT_VERSION } from "@/core/identity/fingerprint";
import type { Transaction } from "@/app/_server/platform/db";
import { recount } from "../findings/totals";
import type { Face } from "../ingest/prepare";
import { retell } from "../review/retell";
import { recordNewFindings } from "../status/events";
import { shareSuppressions } from "../ingest/suppress";

/** A finding for another bug in `from`, merged into it so that people's review and comments still speak for both. */
export async function createPart(tx: Transaction, from: number, runId: number, face: Face): Promise<number> {
  const { projectId, mergedIntoId, onDefaultBranch, firstSeenAt, lastSeenAt } = await tx.finding.findUniqueOrThrow({
    where: { id: from },
  });
  const { id } = await tx.finding.create({
    data: {
      ...{ projectId, onDefaultBranch, firstSeenAt, lastSeenAt, mergedIntoId: mergedIntoId ?? from, ...face },
      ...{ fingerprintVersion: FINGERPRINT_VERSION, shownRunId: runId, lastRunId: runId, count: 0, runCount: 0 },
    },
    select: { id: true },
  });
  return id;
}

/** `divided` holds the ids of each stored finding and then of its parts, whose sightings are written. */
export async function settleParts(tx: Transaction, projectId: number, divided: number[][]): Promise<void> {
  const parts = divided.flatMap((ids) => ids.slice(1));
  if (parts.length === 0) return;
  for (const [from, ...others] of divided) for (const to of others) await shareSuppressions(tx, from!, to);
  await retell(tx, divided.flat());
  await recordNewFindings(tx, projectId, parts);
  await recount(tx, parts);
  const roots = await tx.finding.findMany({ where: { merged: { some: { id: { in: parts } } } }, select: { id: true } });
  // A bug that only a branch has shown must not pass as one that the default branch has.
  await tx.finding.updateMany({
    where: { id: { in: parts }, onDefaultBranch: false, mergedInto: { onDefaultBranch: true } },
    data: { mergedIntoId: null },
  });
  await recount(tx, [...new Set([...divided.map(([from]) => from!), ...roots.map(({ id }) => id)])]);
}
