"use server";

import { redirect } from "next/navigation";
import { boardAction } from "@/app/_server/domains/auth/actions";
import { acceptInvitation } from "@/app/_server/domains/auth/invitations";
import { accountOf } from "@/app/_server/domains/auth/users";

export const acceptAction = boardAction("member", async (by, token: string) => {
  const slug = await acceptInvitation(token, (await accountOf(by)).id);
  redirect(`/p/${slug}/findings`);
});
