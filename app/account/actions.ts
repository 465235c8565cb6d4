"use server";

import { redirect } from "next/navigation";
import type { Told } from "@/app/_components/access/action-form";
import { tellToken } from "@/app/_components/access/words";
import type { Fields } from "@/app/_components/ui/fields";
import { onBoard } from "@/app/_server/domains/auth/actions";
import { startLinkingOidc } from "@/app/_server/domains/auth/oidc";
import { changePassword } from "@/app/_server/domains/auth/sessions";
import { createToken, revokeToken } from "@/app/_server/domains/auth/tokens";
import { accountOf } from "@/app/_server/domains/auth/users";
import type { ActionResult } from "@/app/_server/platform/http/action-result";

export async function changePasswordAction(fields: Fields): Promise<ActionResult<Told>> {
  return onBoard("member", async (by) => {
    await changePassword((await accountOf(by)).email, fields);
    return { title: "Your password is changed, and your other browsers are signed out" };
  });
}

export async function connectProviderAction(): Promise<ActionResult> {
  return onBoard("member", async (by) => {
    await accountOf(by);
    redirect(await startLinkingOidc());
  });
}

export async function createPersonalTokenAction(fields: Fields): Promise<ActionResult<Told>> {
  return onBoard("member", async (by) =>
    tellToken(await createToken({ userId: (await accountOf(by)).id }, fields, by)),
  );
}

export async function revokePersonalTokenAction(id: string): Promise<ActionResult> {
  return onBoard("member", async (by) => revokeToken({ userId: (await accountOf(by)).id }, id));
}
