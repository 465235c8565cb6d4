"use server";

import { redirect } from "next/navigation";
import type { ActionResult } from "@/app/_server/platform/http/action-result";
import { renameViewer } from "./_server/domains/auth";
import { onBoard } from "./_server/domains/auth/actions";
import { signOut } from "./_server/domains/auth/sessions";
import { loadSamples } from "./_server/domains/ingest/samples";

export async function signOutAction(): Promise<void> {
  await onBoard("member", signOut);
  redirect("/sign-in");
}

export async function renameAction(name: string): Promise<ActionResult> {
  return onBoard("member", (by) => renameViewer(by, name));
}

export async function loadSamplesAction(): Promise<ActionResult> {
  return onBoard("owner", async () => redirect(`/p/${await loadSamples()}/findings`));
}
