// After an upload's sightings are written: what they mean for merged findings, and for statuses.
import { groupBy } from "@/core/base/group";
import { isOpen } from "@/core/schema/vocabulary";
import type { Transaction } from "@/app/_server/platform/db";
import { recount } from "../findings/totals";
import { applyEvidence } from "../status/arrival";
import type { Tracked } from "./known";
import type { Sighted } from "./match";
import type { StoredRuns } from "./runs";

interface Settled {
  /** The findings as people know them: merged ones joined, and each with its standing after the upload. */
  seen: Map<Tracked, Sighted[]>;
  /** The ids of those that the default branch did not have open before, and has now. */
  opened: Set<number>;
  /** The ids of all findings, seen or not, that it made known or fixed, or the reverse. */
  changed: number[];
}

export async function settle(
  tx: Transaction,
  projectId: number,
  matched: Map<Tracked, Sighted[]>,
  stored: StoredRuns,
): Promise<Settled> {
  await recount(
    tx,
    [...matched.keys()].flatMap(({ mergedIntoId }) => mergedIntoId ?? []),
  );
  const seen = joinMerged(matched);
  const before = [...seen].map(([{ id, status, spans }, sightings]) => {
    return { id, status, spans, isNew: sightings.some(({ isNew }) => isNew) };
  });
  const changes = await applyEvidence(tx, projectId, { ...stored, seen: before });
  const after = new Map(changes.map((change) => [change.before.id, change.after]));
  const opened = new Set<number>();
  for (const [finding, sightings] of seen) {
    const wasOpen = isOpen(finding.status) && finding.spans?.length;
    const { status, spans } = after.get(finding.id) ?? finding;
    Object.assign(finding, { status, spans });
    if (!wasOpen && isOpen(status) && sightings.some(({ run }) => run.onDefaultBranch)) opened.add(finding.id);
  }
  return { seen, opened, changed: [...after.keys()] };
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
