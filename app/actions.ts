"use server";

import { redirect } from "next/navigation";
import { renameViewer } from "./_server/domains/auth";
import { boardAction } from "./_server/domains/auth/actions";
import { signOut } from "./_server/domains/auth/sessions";
import { loadSamples } from "./_server/domains/ingest/samples";

export async function signOutAction(): Promise<void> {
  await boardAction("member", signOut)();
  redirect("/sign-in");
}

export const renameAction = boardAction("member", (by, { name = "" }: { name?: string }) => renameViewer(by, name));

export const loadSamplesAction = boardAction("owner", async () => redirect(`/p/${await loadSamples()}/findings`));
