"use server";

import { redirect } from "next/navigation";
import { projectAction } from "@/app/_server/domains/auth/actions";
import { addComment } from "@/app/_server/domains/review/comments";
import { type Edit, editFindings, type FindingRef } from "@/app/_server/domains/review/edit";
import { mergeFindings, mergeWarning, unmergeFinding } from "@/app/_server/domains/review/merge";
import { deleteFilter, type SavedFilter, saveFilter } from "@/app/_server/domains/review/saved-filters";
import { splitFinding } from "@/app/_server/domains/review/split";
import { undoAction } from "@/app/_server/domains/review/undo";
import { findingPath } from "@/app/_server/platform/http/urls";
import type { Fields } from "../ui/fields";

/** On a page the reason stays through another review: one stray key would otherwise erase it. */
export const editAction = projectAction("triage", ({ project, by }, findings: FindingRef[], edit: Edit) =>
  editFindings(project, { ...edit, findings }, by, { keepReason: true }),
);

export const mergeAction = projectAction("triage", ({ project, by }, into: FindingRef, findings: FindingRef[]) =>
  mergeFindings(project, into, findings, by),
);

export const mergeWarningAction = projectAction("triage", ({ project }, into: FindingRef, findings: FindingRef[]) =>
  mergeWarning(project, into, findings),
);

export const unmergeAction = projectAction("triage", ({ project, by }, id: string) => unmergeFinding(project, id, by));

export const splitAction = projectAction("triage", async ({ project, by }, id: string, { part = "" }: Fields) => {
  const [kind, value] = part.split(/ (.*)/s);
  redirect(findingPath(project.slug, await splitFinding(project, id, { by: kind, value }, by)));
});

export const takeBackAction = projectAction("triage", ({ project, by }, actionId: string) =>
  undoAction(project, actionId, by),
);

export const commentAction = projectAction("triage", ({ project, by }, id: string, text: string) =>
  addComment(project, id, text, by),
);

export const saveFilterAction = projectAction("triage", ({ project }, filter: SavedFilter) =>
  saveFilter(project, filter),
);

export const deleteFilterAction = projectAction("triage", ({ project }, name: string) => deleteFilter(project, name));
