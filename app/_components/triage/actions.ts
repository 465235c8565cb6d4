"use server";

import { inProject } from "@/app/_server/domains/auth/actions";
import type { Outcome } from "@/app/_server/domains/review/changes";
import { addComment } from "@/app/_server/domains/review/comments";
import { type Edit, editFindings, type FindingRef } from "@/app/_server/domains/review/edit";
import { mergeFindings, mergeWarning, unmergeFinding } from "@/app/_server/domains/review/merge";
import { deleteFilter, type SavedFilter, saveFilter } from "@/app/_server/domains/review/saved-filters";
import { splitFinding } from "@/app/_server/domains/review/split";
import { undoAction } from "@/app/_server/domains/review/undo";
import type { ActionResult } from "@/app/_server/platform/http/action-result";
import type { Part } from "@/core/identity/parts";

type Done<Value = Outcome> = Promise<ActionResult<Value>>;

/** On a page the reason stays through another review: one stray key would otherwise erase it. */
export async function editAction(slug: string, findings: FindingRef[], edit: Edit): Done {
  return inProject(slug, "triage", (project, by) =>
    editFindings(project, { ...edit, findings }, by, { keepReason: true }),
  );
}

export async function mergeAction(slug: string, into: FindingRef, findings: FindingRef[]): Done {
  return inProject(slug, "triage", (project, by) => mergeFindings(project, into, findings, by));
}

export async function mergeWarningAction(slug: string, into: FindingRef, findings: FindingRef[]): Done<string | null> {
  return inProject(slug, "triage", (project) => mergeWarning(project, into, findings));
}

export async function unmergeAction(slug: string, id: string): Done {
  return inProject(slug, "triage", (project, by) => unmergeFinding(project, id, by));
}

export async function splitAction(slug: string, id: string, part: Part): Done<number> {
  return inProject(slug, "triage", (project, by) => splitFinding(project, id, part, by));
}

export async function takeBackAction(slug: string, actionId: string): Done {
  return inProject(slug, "triage", (project, by) => undoAction(project, actionId, by));
}

export async function commentAction(slug: string, id: string, text: string): Done<unknown> {
  return inProject(slug, "triage", (project, by) => addComment(project, id, text, by));
}

export async function saveFilterAction(slug: string, filter: SavedFilter): Done<void> {
  return inProject(slug, "triage", (project) => saveFilter(project, filter));
}

export async function deleteFilterAction(slug: string, name: string): Done<void> {
  return inProject(slug, "triage", (project) => deleteFilter(project, name));
}
