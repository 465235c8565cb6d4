import { randomUUID } from "node:crypto";
import { z } from "zod";
import { getDb, type Transaction } from "@/app/_server/platform/db";
import { Refusal, validate } from "@/app/_server/platform/http/refusal";
import { emailSchema, passwordSchema } from "./fields";
import { hashSecret, newSecret } from "@/app/_server/platform/secrets";

/** The library's name for signing in by password. */
export const PASSWORD_PROVIDER = "credential";

const RESET_LINK_MS = 24 * 60 * 60_000;

export async function hashNewPassword(input: unknown): Promise<string> {
  const { password } = validate(z.object({ password: passwordSchema }), { password: input });
  const { hashPassword } = await import("better-auth/crypto");
  return hashPassword(password);
}

export async function hasPasswords(): Promise<boolean> {
  return (await getDb().account.count({ where: { providerId: PASSWORD_PROVIDER }, take: 1 })) > 0;
}

/** It changes whenever the password is set, even to the same one. */
export async function passwordHashOf(email: string): Promise<string | null> {
  const where = { providerId: PASSWORD_PROVIDER, user: { email } };
  return (await getDb().account.findFirst({ where, select: { password: true } }))?.password ?? null;
}

export async function storePassword(tx: Transaction, userId: string, hash: string): Promise<void> {
  const key = { providerId: PASSWORD_PROVIDER, accountId: userId };
  await tx.account.upsert({
    where: { providerId_accountId: key },
    create: { ...key, id: randomUUID(), userId, password: hash },
    update: { password: hash },
  });
}

/** Replaces the user's earlier link. `url` is its path. */
export async function createResetLink(user: { id: string; email: string }): Promise<{ url: string; expiresAt: Date }> {
  const { id: userId, email } = user;
  // A provider may give an address such as ann@lab, and a reset ends the connection to the provider.
  if (!emailSchema.safeParse(email).success) {
    throw new Refusal("invalid", `${email} cannot sign in by password, as that needs a full e-mail address`);
  }
  const token = newSecret();
  const link = { hash: hashSecret(token), expiresAt: new Date(Date.now() + RESET_LINK_MS) };
  await getDb().resetLink.upsert({ where: { userId }, create: { userId, ...link }, update: link });
  return { url: `/reset?token=${token}`, expiresAt: link.expiresAt };
}

/** A former owner may have kept a link to anyone's account. */
export async function dropResetLinks(tx: Transaction): Promise<void> {
  await tx.resetLink.deleteMany();
}

/** The account whose password a link would set. */
export function findResetUser(token: string): Promise<{ id: string; email: string; owner: boolean } | null> {
  const resetLink = { hash: hashSecret(token), expiresAt: { gt: new Date() } };
  return getDb().user.findFirst({ where: { resetLink }, select: { id: true, email: true, owner: true } });
}

/** Whoever had the old password loses all that they could have got with it. Returns the account's e-mail address. */
export async function resetPassword(token: string, password: unknown): Promise<string> {
  const gone = new Refusal("not-found", "this link has been used or replaced, or has expired");
  const user = await findResetUser(token);
  if (!user) throw gone;
  const hash = await hashNewPassword(password);
  await getDb().$transaction(async (tx) => {
    if ((await tx.resetLink.deleteMany({ where: { hash: hashSecret(token) } })).count === 0) throw gone;
    const where = { userId: user.id };
    await tx.session.deleteMany({ where });
    await tx.accessToken.deleteMany({ where });
    await tx.account.deleteMany({ where });
    await tx.invitation.deleteMany({ where: { inviterId: user.id } });
    if (user.owner) await dropResetLinks(tx);
    await storePassword(tx, user.id, hash);
  });
  // A sign-in with the old password may have made one more before the commit.
  await getDb().session.deleteMany({ where: { userId: user.id } });
  return user.email;
}
