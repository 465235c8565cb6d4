import { randomUUID } from "node:crypto";
import { z } from "zod";
import { getDb, type Transaction } from "@/app/_server/platform/db";
import { storableText } from "@/app/_server/platform/db/storable";
import { Refusal, validate } from "@/app/_server/platform/http/refusal";
import { emailSchema, nameSchema } from "./fields";
import { dropStaleInvitations } from "./members";
import { dropResetLinks, hashNewPassword, PASSWORD_PROVIDER, storePassword } from "./passwords";
import { ROLES } from "./roles";

const newUserSchema = z.object({ name: nameSchema, email: emailSchema, password: z.unknown() });
export const userChangeSchema = z.strictObject({ owner: z.boolean().optional(), email: emailSchema.optional() });

export const userItemSchema = z.object({
  id: z.string(),
  name: z.string(),
  email: z.string(),
  owner: z.boolean(),
  signsInBy: z.array(z.enum(["password", "oidc"])),
  roles: z.array(z.object({ project: z.string(), role: z.enum(ROLES) })),
});

export type UserItem = z.output<typeof userItemSchema>;

interface NewUser {
  name: string;
  email: string;
  passwordHash: string;
}

export async function readNewUser(input: unknown): Promise<NewUser> {
  const { password, ...user } = validate(newUserSchema, input);
  return { ...user, passwordHash: await hashNewPassword(password) };
}

/** Returns the new account's id. */
export async function createUser(tx: Transaction, { passwordHash, ...user }: NewUser): Promise<string> {
  const id = randomUUID();
  const { count } = await tx.user.createMany({ data: { id, ...user }, skipDuplicates: true });
  if (count === 0) throw new Refusal("conflict", `${user.email} has an account already`);
  await storePassword(tx, id, passwordHash);
  return id;
}

export async function listUsers(where: { id?: string } = {}): Promise<UserItem[]> {
  const rows = await getDb().user.findMany({
    where,
    include: {
      accounts: { select: { providerId: true } },
      memberships: { select: { role: true, project: { select: { slug: true } } }, orderBy: { projectId: "asc" } },
    },
    orderBy: [{ name: "asc" }, { id: "asc" }],
  });
  return rows.map(({ accounts, memberships, ...user }) =>
    userItemSchema.parse({
      ...user,
      signsInBy: [
        ...new Set(accounts.map(({ providerId }) => (providerId === PASSWORD_PROVIDER ? "password" : "oidc"))),
      ],
      roles: memberships.map(({ project, role }) => ({ project: project.slug, role })),
    }),
  );
}

export async function requireUser(id: string): Promise<UserItem> {
  const [user] = await listUsers({ id: storableText(id) });
  if (!user) throw new Refusal("not-found", `there is no account "${id}"`);
  return user;
}

export function accountOf({ userId }: { userId?: string }): Promise<UserItem> {
  if (!userId) throw new Refusal("forbidden", "this needs an account, and the board's own link gives none");
  return requireUser(userId);
}

type Actor = { userId?: string };

/** Only the printed link or the admin token could then run the board, and its owner may have neither. */
async function refuseLastOwner(tx: Transaction, user: UserItem, by: Actor): Promise<void> {
  if (by.userId !== user.id || (await tx.user.count({ where: { owner: true, id: { not: user.id } } })) > 0) return;
  throw new Refusal("conflict", "yours is the only account that owns the board: make another an owner first");
}

export async function changeUser(user: UserItem, input: unknown, by: Actor): Promise<UserItem> {
  const change = validate(userChangeSchema, input);
  await getDb().$transaction(async (tx) => {
    if (change.email && (await tx.user.count({ where: { email: change.email, id: { not: user.id } } })) > 0) {
      throw new Refusal("conflict", `${change.email} has an account already`);
    }
    const stepsDown = user.owner && change.owner === false;
    if (stepsDown) await refuseLastOwner(tx, user, by);
    await tx.user.updateMany({ where: { id: user.id }, data: change });
    await dropStaleInvitations(tx, user.id);
    if (stepsDown) await dropResetLinks(tx);
  });
  return { ...user, ...change };
}

/** Its sessions, tokens, roles and invitations go with it. Its reviews and comments stay, under its name. */
export async function deleteUser(user: UserItem, by: Actor): Promise<void> {
  await getDb().$transaction(async (tx) => {
    await refuseLastOwner(tx, user, by);
    await tx.user.deleteMany({ where: { id: user.id } });
    if (user.owner) await dropResetLinks(tx);
  });
}
