"use server";

import { redirect } from "next/navigation";
import { tellToken } from "@/app/_components/access/words";
import type { Fields } from "@/app/_components/ui/fields";
import { boardAction } from "@/app/_server/domains/auth/actions";
import { startLinkingOidc } from "@/app/_server/domains/auth/oidc";
import { changePassword } from "@/app/_server/domains/auth/sessions";
import { createToken, revokeToken } from "@/app/_server/domains/auth/tokens";
import { accountOf } from "@/app/_server/domains/auth/users";

export const changePasswordAction = boardAction("member", async (by, fields: Fields) => {
  await changePassword((await accountOf(by)).email, fields);
  return { title: "Your password is changed, and your other browsers are signed out" };
});

export const connectProviderAction = boardAction("member", async (by) => {
  await accountOf(by);
  redirect(await startLinkingOidc());
});

export const createPersonalTokenAction = boardAction("member", async (by, fields: Fields) =>
  tellToken(await createToken({ userId: (await accountOf(by)).id }, fields, by)),
);

export const revokePersonalTokenAction = boardAction("member", async (by, id: string) =>
  revokeToken({ userId: (await accountOf(by)).id }, id),
);
