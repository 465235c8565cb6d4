// Access for pages. Server actions use ./actions, and routes entry/route.
import { cookies, headers } from "next/headers";
import { forbidden, redirect } from "next/navigation";
import { cache } from "react";
import { getDb } from "@/app/_server/platform/db";
import { validate } from "@/app/_server/platform/http/refusal";
import { onSitePath, REQUESTED_PATH_HEADER } from "@/app/_server/platform/http/urls";
import { hashSecret } from "@/app/_server/platform/secrets";
import { linkCookieName } from "./cookies";
import { nameSchema } from "./fields";
import { roleOf } from "./permit";
import { type Principal, principalOfSession } from "./principal";
import type { BoardNeed, Role } from "./roles";

export type { Principal } from "./principal";

/** The person who is signed in, if anyone. Asking for cookies keeps `next build`, with no database, off the page. */
export const getViewer: () => Promise<Principal | null> = cache(async () => principalOfSession(await cookies()));

/** The first call of every page outside a project: a layout's check does not guard what lies below it. */
export async function requireViewer(need: BoardNeed): Promise<Principal> {
  const viewer = await signedInViewer();
  return need === "owner" && !viewer.owner ? forbidden() : viewer;
}

/** Sends anyone else to sign in. It grants nothing: pages go through a call that names a need. */
async function signedInViewer(): Promise<Principal> {
  const viewer = await getViewer();
  if (viewer) return viewer;
  const next = onSitePath((await headers()).get(REQUESTED_PATH_HEADER));
  redirect(`/sign-in?next=${encodeURIComponent(next)}`);
}

export const viewerRole: (slug: string) => Promise<Role | null> = cache(async (slug) =>
  roleOf(await signedInViewer(), slug),
);

/** Sets the name that changes are shown under: the account's, or else this session's. For a server action. */
export async function renameViewer({ userId }: Principal, input: string): Promise<void> {
  const name = validate(nameSchema, input);
  const secret = (await cookies()).get(linkCookieName())?.value;
  if (userId) await getDb().user.updateMany({ where: { id: userId }, data: { name } });
  else if (secret)
    await getDb().credential.updateMany({ where: { hash: hashSecret(secret), kind: "session" }, data: { name } });
}
