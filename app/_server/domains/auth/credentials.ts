import { getDb } from "@/app/_server/platform/db";
import { hashSecret, newSecret } from "@/app/_server/platform/secrets";

const DAY_SECONDS = 24 * 60 * 60;

/** A link works until it expires rather than once, because chat programs and browsers fetch links ahead of a click. */
export const LIFETIME_SECONDS = { "sign-in": DAY_SECONDS, session: 30 * DAY_SECONDS };

type CredentialKind = keyof typeof LIFETIME_SECONDS;

/** Stores a new credential's hash and returns its secret. */
export async function issueCredential(kind: CredentialKind, name?: string): Promise<string> {
  const secret = newSecret();
  const expiresAt = new Date(Date.now() + LIFETIME_SECONDS[kind] * 1000);
  await getDb().credential.deleteMany({ where: { expiresAt: { lt: new Date() } } });
  await getDb().credential.create({ data: { hash: hashSecret(secret), kind, name, expiresAt } });
  return secret;
}

/** The credential with this secret, while it is valid. */
export function findCredential(kind: CredentialKind, secret: string): Promise<{ name: string | null } | null> {
  const where = { hash: hashSecret(secret), kind, expiresAt: { gt: new Date() } };
  return getDb().credential.findFirst({ where, select: { name: true } });
}
