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
  via: "session" | "admin-token" | "local-token" | "personal-token" | "agent-token";
  /** Runs the board, and may do everything in every project. */
  owner: boolean;
  /** The account, which the printed link's sessions and the board's own tokens lack. */
  userId?: string;
  /** The slug of an agent token's project. */
  uploadsTo?: string;
}

interface CookieJar {
  get(name: string): { value: string } | undefined;
}

/** By the two tokens that the board's process holds. */
export function principalOfBoardToken(token: string): Principal | null {
  const { admin, local } = getRuntime().tokenHashes;
  const hash = hashSecret(token);
  if (hash === admin) return { name: "admin", via: "admin-token", owner: true };
  return hash === local ? { name: "owner", via: "local-token", owner: true } : null;
}

export async function principalOfToken(token: string): Promise<Principal | null> {
  const own = principalOfBoardToken(token);
  if (own) return own;
  const stored = await findToken(token);
  if (stored?.project) return { name: stored.name, via: "agent-token", owner: false, uploadsTo: stored.project.slug };
  return stored?.user ? principalOfUser(stored.user, "personal-token") : null;
}

export async function principalOfSession(jar: CookieJar): Promise<Principal | null> {
  return (await accountSession(jar.get(accountCookieName())?.value)) ?? linkSession(jar.get(linkCookieName())?.value);
}

async function accountSession(cookie: string | undefined): Promise<Principal | null> {
  if (!cookie) return null;
  const headers = new Headers({ cookie: `${accountCookieName()}=${encodeURIComponent(cookie)}` });
  const session = await (await getAuth()).api.getSession({ headers });
  const user = session && (await getDb().user.findUnique({ where: { id: session.user.id } }));
  return user && principalOfUser(user, "session");
}

async function linkSession(secret: string | undefined): Promise<Principal | null> {
  const session = secret ? await findCredential("session", secret) : null;
  return session && { name: session.name ?? "owner", via: "session", owner: true };
}

function principalOfUser(user: { id: string; name: string; owner: boolean }, via: Principal["via"]): Principal {
  return { name: user.name, via, owner: user.owner, userId: user.id };
}
