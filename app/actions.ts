"use server";

import { redirect } from "next/navigation";
import type { ActionResult } from "./_components/action-result";
import { renameViewer, signOut } from "./_server/auth";
import { onBoard } from "./_server/auth/actions";
import { loadSamples } from "./_server/ingest/samples";

export async function signOutAction(): Promise<void> {
  await signOut();
  redirect("/sign-in");
}

export async function renameAction(name: string): Promise<ActionResult> {
  return onBoard("member", () => renameViewer(name));
}

export async function loadSamplesAction(): Promise<void> {
  await onBoard("owner", async () => redirect(`/p/${await loadSamples()}/findings`));
}
