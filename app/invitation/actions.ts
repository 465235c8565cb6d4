"use server";

import { redirect } from "next/navigation";
import { onBoard } from "@/app/_server/domains/auth/actions";
import { acceptInvitation } from "@/app/_server/domains/auth/invitations";
import { accountOf } from "@/app/_server/domains/auth/users";
import type { ActionResult } from "@/app/_server/platform/http/action-result";

export async function acceptAction(token: string): Promise<ActionResult> {
  return onBoard("member", async (by) => {
    const slug = await acceptInvitation(token, (await accountOf(by)).id);
    redirect(`/p/${slug}/findings`);
  });
}
