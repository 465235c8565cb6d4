"use server";

import { redirect } from "next/navigation";
import type { ActionResult } from "@/app/_components/action-result";
import { onBoard } from "@/app/_server/domains/auth/actions";
import { acceptInvitation } from "@/app/_server/domains/auth/invitations";
import { accountOf } from "@/app/_server/domains/auth/users";

export async function acceptAction(token: string): Promise<ActionResult> {
  return onBoard("member", async (by) => {
    const slug = await acceptInvitation(token, (await accountOf(by)).id);
    redirect(`/p/${slug}/findings`);
  });
}
