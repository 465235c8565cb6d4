// After an upload's sightings are written: what they mean for merged findings, and for statuses.
import { groupBy } from "@/core/group";
import type { Transaction } from "@/app/_server/platform/db";
import { recount } from "../findings/totals";
import type { Placed } from "../status/revisions";
import { applyEvidence } from "../status/update";
import type { Tracked } from "./known";
import type { Sighted } from "./match";
import type { StoredRun } from "./runs";

interface Written {
  matched: Map<Tracked, Sighted[]>;
  runs: StoredRun[];
  revision: Placed | null;
}

interface Settled {
  /** The findings as people know them: merged ones joined, and each with its status after the upload. */
  seen: Map<Tracked, Sighted[]>;
  /** The ids of those that were fixed, and have regressed. */
  returned: Set<number>;
}

export async function settle(
  tx: Transaction,
  projectId: number,
  { matched, runs, revision }: Written,
): Promise<Settled> {
  await recount(
    tx,
    [...matched.keys()].flatMap(({ mergedIntoId }) => mergedIntoId ?? []),
  );
  const seen = joinMerged(matched);
  if (!revision) return { seen, returned: new Set() };
  const changes = await applyEvidence(tx, projectId, {
    revision,
    runs: runs.map(({ id, run: { target, tool } }) => ({ id, target, tool })),
    seen: [...seen.keys()],
  });
  const statuses = new Map(changes.map(({ id, status }) => [id, status]));
  for (const finding of seen.keys()) finding.status = statuses.get(finding.id) ?? finding.status;
  return { seen, returned: new Set(changes.flatMap(({ id, event }) => (event === "regressed" ? id : []))) };
}

function joinMerged(matched: Map<Tracked, Sighted[]>): Map<Tracked, Sighted[]> {
  const joined = new Map<Tracked, Sighted[]>();
  for (const [id, members] of groupBy(matched, ([finding]) => finding.mergedIntoId ?? finding.id)) {
    const [first] = members;
    if (first)
      joined.set(
        first[0].id === id ? first[0] : { ...first[0], id },
        members.flatMap(([, sightings]) => sightings),
      );
  }
  return joined;
}
