import { z } from "zod";
import type { Principal } from "../auth/principal";
import type { Project } from "@/app/_server/platform/db";
import { Refusal } from "@/app/_server/platform/http/refusal";
import { act, applyChanges, type EventDetail, type Outcome, requireHeld } from "./changes";

/** Takes back an edit, a merge or an unmerge, unless one of its findings has been changed since. */
export function undoAction(project: Project, actionId: string, by: Principal): Promise<Outcome> {
  return act(project, by, async (action) => {
    const events = z.uuid().safeParse(actionId).success
      ? await action.tx.findingEvent.findMany({ where: { projectId: project.id, actionId } })
      : [];
    const details = new Map(
      events.flatMap(({ findingId, detail }) =>
        (detail as EventDetail).before ? [[findingId, detail as EventDetail]] : [],
      ),
    );
    if (details.size === 0) throw new Refusal("not-found", `there is no action "${actionId}" to undo`);
    const held = await requireHeld(
      action,
      [...details].map(([id, { version }]) => ({ id: String(id), version })),
    );
    // What a finding was merged into may have gone with its upload.
    await requireHeld(
      action,
      [...details.values()].flatMap(({ before }) => (before?.mergedIntoId ? { id: String(before.mergedIntoId) } : [])),
    );
    return applyChanges(
      { ...action, undo: true },
      held.map((finding) => [finding, details.get(finding.id)?.before ?? {}]),
    );
  });
}
