import { getRuntime } from "../runtime";
import { findCredential } from "./credentials";
import { hashSecret } from "./secrets";

/** Who is asking. */
export interface Principal {
  /** As shown beside a review or a comment. */
  name: string;
  via: "session" | "admin-token" | "local-token";
  /** Runs the board, and may do everything in every project. */
  owner: boolean;
}

/** Browsers share cookies between ports, so each board needs a name of its own. */
export function sessionCookieName(): string {
  return `raceboard_session_${getRuntime().boardId}`;
}

export function principalOfToken(token: string): Principal | null {
  const { admin, local } = getRuntime().tokenHashes;
  const hash = hashSecret(token);
  if (hash === admin) return { name: "admin", via: "admin-token", owner: true };
  return hash === local ? { name: "owner", via: "local-token", owner: true } : null;
}

export async function principalOfSession(secret: string | undefined): Promise<Principal | null> {
  const session = secret ? await findCredential("session", secret) : null;
  return session && { name: session.name ?? "owner", via: "session", owner: true };
}
