import { z } from "zod";
import { DISMISSALS } from "@/core/schema/vocabulary";
import type { Principal } from "../auth/principal";
import { getDb, type Project } from "@/app/_server/platform/db";
import { parseId } from "@/app/_server/platform/db/storable";
import { Refusal, validate } from "@/app/_server/platform/http/refusal";
import { requireFindingItem } from "../findings/list";
import { act, applyChanges, type Outcome, readHeld, requireHeld, requireRoots } from "./changes";
import { type FindingRef, findingRefsSchema } from "./edit";

export const mergeSchema = z.object({ findings: findingRefsSchema });

/** Makes `into` speak for these findings, and for those already merged into them. */
export function mergeFindings(project: Project, into: FindingRef, refs: FindingRef[], by: Principal): Promise<Outcome> {
  const { findings } = validate(mergeSchema, { findings: refs });
  return act(project, by, async (action) => {
    const [root] = await requireRoots(action, validate(findingRefsSchema, [into]));
    const ids = (await requireRoots(action, findings)).map(({ id }) => id).filter((id) => id !== root?.id);
    if (!root || ids.length === 0) throw new Refusal("invalid", "these are one finding already");
    const joining = await readHeld(action, { OR: [{ id: { in: ids } }, { mergedIntoId: { in: ids } }] });
    return applyChanges(
      action,
      joining.map((finding) => [finding, { mergedIntoId: root.id }]),
    );
  });
}

/** What a person should hear before such a merge: that it would dismiss a confirmed bug. */
export async function mergeWarning(project: Project, into: FindingRef, refs: FindingRef[]): Promise<string | null> {
  const root = await requireFindingItem(project, validate(findingRefsSchema, [into])[0]?.id ?? "");
  if (!DISMISSALS.includes(root.review)) return null;
  const id = { in: validate(findingRefsSchema, refs).flatMap((ref) => parseId(ref.id) ?? []) };
  const where = {
    projectId: project.id,
    review: "confirmed",
    mergedIntoId: null,
    OR: [{ id }, { merged: { some: { id } } }],
  };
  const confirmed = await getDb().finding.findFirst({ where, select: { id: true } });
  return (
    confirmed &&
    `#${confirmed.id} is a confirmed bug, and #${root.id} is dismissed as ${root.review}. Merged, neither fails a job.`
  );
}

/** Gives a merged finding back its own page, review and status. */
export function unmergeFinding(project: Project, id: string, by: Principal): Promise<Outcome> {
  return act(project, by, async (action) => {
    const [finding] = await requireHeld(action, [{ id }]);
    if (!finding?.mergedIntoId) throw new Refusal("invalid", `finding #${id} is not merged into another`);
    return applyChanges(action, [[finding, { mergedIntoId: null }]]);
  });
}
