"use server";

import { redirect } from "next/navigation";
import type { ActionResult } from "./_components/action-result";
import { renameViewer } from "./_server/auth";
import { onBoard } from "./_server/auth/actions";
import { signOut } from "./_server/auth/sessions";
import { loadSamples } from "./_server/ingest/samples";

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
