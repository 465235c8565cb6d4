import type { NextRequest } from "next/server";
import { getDb } from "@/app/_server/platform/db";
import { getRuntime } from "@/app/_server/platform/runtime";
import { accountCookieName, linkCookieName } from "./cookies";
import { findCredential } from "./credentials";
import { getAuth } from "./library";
import { hashSecret } from "@/app/_server/platform/secrets";
import { findToken } from "./tokens";

/** Who is asking. It is read from the database for each request, so a change of rights takes effect at once. */
export interface Principal {
  /** As shown beside a review or a comment. */
  name: string;
  /** Runs the board, and may do everything in every project. */
  owner: boolean;
  /** The account, which the printed link's sessions and the board's own tokens lack. */
  userId?: string;
  /** The slug of an agent token's project. */
  uploadsTo?: string;
}

/** By the two tokens that the board's process holds. */
export function principalOfBoardToken(token: string): Principal | null {
  const { admin, local } = getRuntime().tokenHashes;
  const hash = hashSecret(token);
  if (hash === admin) return { name: "admin", owner: true };
  return hash === local ? { name: "owner", owner: true } : null;
}

export async function principalOfToken(token: string): Promise<Principal | null> {
  const own = principalOfBoardToken(token);
  if (own) return own;
  const stored = await findToken(token);
  if (stored?.project) return { name: stored.name, owner: false, uploadsTo: stored.project.slug };
  return stored?.user ? principalOfUser(stored.user) : null;
}

export async function principalOfSession(jar: Pick<NextRequest["cookies"], "get">): Promise<Principal | null> {
  return (await accountSession(jar.get(accountCookieName())?.value)) ?? linkSession(jar.get(linkCookieName())?.value);
}

async function accountSession(cookie: string | undefined): Promise<Principal | null> {
  if (!cookie) return null;
  const headers = new Headers({ cookie: `${accountCookieName()}=${encodeURIComponent(cookie)}` });
  const session = await (await getAuth()).api.getSession({ headers });
  const user = session && (await getDb().user.findUnique({ where: { id: session.user.id } }));
  return user && principalOfUser(user);
}

async function linkSession(secret: string | undefined): Promise<Principal | null> {
  const session = secret ? await findCredential("session", secret) : null;
  return session && { name: session.name ?? "owner", owner: true };
}

function principalOfUser(user: { id: string; name: string; owner: boolean }): Principal {
  return { name: user.name, owner: user.owner, userId: user.id };
}
