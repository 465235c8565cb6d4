// Access for pages and server actions. Routes use ./request.
import { cookies, headers } from "next/headers";
import { notFound, redirect } from "next/navigation";
import { cache } from "react";
import { validate } from "../http/refusal";
import { onSitePath, REQUESTED_PATH_HEADER } from "../http/urls";
import { nameSession, revokeCredential } from "./credentials";
import { nameSchema } from "./name";
import { type Principal, principalOfSession, sessionCookieName } from "./principal";
import type { BoardNeed } from "./roles";

export type { Principal } from "./principal";

/** The person who is signed in, if anyone. */
export const getViewer: () => Promise<Principal | null> = cache(async () => {
  // Asking for cookies comes first: it keeps `next build`, which has no database, from rendering the page.
  const jar = await cookies();
  return principalOfSession(jar.get(sessionCookieName())?.value);
});

/** The first call of every page outside a project: a layout's check does not guard what lies below it. */
export async function requireViewer(need: BoardNeed): Promise<Principal> {
  const viewer = await signedInViewer();
  return need === "owner" && !viewer.owner ? notFound() : viewer;
}

/** Sends anyone else to sign in. It grants nothing: pages and actions go through a call that names a need. */
export async function signedInViewer(): Promise<Principal> {
  const viewer = await getViewer();
  if (viewer) return viewer;
  const next = onSitePath((await headers()).get(REQUESTED_PATH_HEADER));
  redirect(`/sign-in?next=${encodeURIComponent(next)}`);
}

/** Sets the name that this session's changes are shown under. For a server action. */
export async function renameViewer(name: string): Promise<void> {
  const secret = (await cookies()).get(sessionCookieName())?.value;
  if (secret) await nameSession(secret, validate(nameSchema, name));
}

/** Ends the session. For a server action. */
export async function signOut(): Promise<void> {
  const jar = await cookies();
  const secret = jar.get(sessionCookieName())?.value;
  if (secret) await revokeCredential(secret);
  jar.delete(sessionCookieName());
}
