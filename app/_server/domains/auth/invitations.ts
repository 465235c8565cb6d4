import { z } from "zod";
import { getDb, type Project, type Transaction } from "@/app/_server/platform/db";
import { parseId } from "@/app/_server/platform/db/storable";
import { noSuch, Refusal, validate } from "@/app/_server/platform/http/refusal";
import { nameSchema } from "./fields";
import type { Principal } from "./principal";
import { type Role, ROLES } from "./roles";
import { hashSecret, newSecret } from "@/app/_server/platform/secrets";
import { createUser, readNewUser } from "./users";

const DAY_MS = 24 * 60 * 60_000;

export const newInvitationSchema = z.strictObject({
  role: z.enum(ROLES),
  /** Whom it is meant for, to tell open invitations apart. */
  note: nameSchema.or(z.literal("")).default(""),
  days: z.number().positive().max(30).default(7),
});

export const invitationItemSchema = z.object({
  id: z.string(),
  role: z.enum(ROLES),
  note: z.string(),
  createdBy: z.string(),
  expiresAt: z.date(),
});

export type InvitationItem = z.output<typeof invitationItemSchema>;

const itemOf = (row: { id: number }): InvitationItem => invitationItemSchema.parse({ ...row, id: String(row.id) });
const unexpired = (): { expiresAt: { gt: Date } } => ({ expiresAt: { gt: new Date() } });

/** The answer is the only place where the link is ever told. `url` is its path. */
export async function createInvitation(
  project: Project,
  input: unknown,
  by: Principal,
): Promise<InvitationItem & { url: string }> {
  const { days, ...fields } = validate(newInvitationSchema, input);
  const token = newSecret();
  const made = { createdBy: by.name, inviterId: by.userId, expiresAt: new Date(Date.now() + days * DAY_MS) };
  await getDb().invitation.deleteMany({ where: { NOT: unexpired() } });
  const data = { ...fields, ...made, projectId: project.id, hash: hashSecret(token) };
  return { ...itemOf(await getDb().invitation.create({ data })), url: `/invitation?token=${token}` };
}

export async function listInvitations({ id: projectId }: Project): Promise<InvitationItem[]> {
  const rows = await getDb().invitation.findMany({ where: { projectId, ...unexpired() }, orderBy: { id: "asc" } });
  return rows.map(itemOf);
}

export async function revokeInvitation({ id: projectId, slug }: Project, id: string): Promise<void> {
  const { count } = await getDb().invitation.deleteMany({ where: { projectId, id: parseId(id) ?? 0 } });
  if (count === 0) throw noSuch({ slug }, "open invitation", id);
}

/** Looking does not use it up, because chat programs fetch a link ahead of the click. */
export async function findInvitation(
  token: string,
  db: Transaction = getDb(),
): Promise<(InvitationItem & { project: Project }) | null> {
  const where = { hash: hashSecret(token), ...unexpired() };
  const row = await db.invitation.findFirst({ where, include: { project: true } });
  return row && { ...itemOf(row), project: row.project };
}

/** Gives an account the invitation's role, unless it has a higher one. Returns the project's slug. */
export function acceptInvitation(token: string, userId: string): Promise<string> {
  return getDb().$transaction((tx) => join(tx, token, () => Promise.resolve(userId)));
}

/** The one way to get an account with a password. If that fails, the invitation stays open. */
export async function acceptAsNewUser(token: string, input: unknown): Promise<string> {
  // Hashing a password is slow by design, so it is not done for strangers.
  if (!(await findInvitation(token))) throw gone();
  const user = await readNewUser(input);
  return getDb().$transaction((tx) => join(tx, token, () => createUser(tx, user)));
}

async function join(tx: Transaction, token: string, getUserId: () => Promise<string>): Promise<string> {
  const invitation = await findInvitation(token, tx);
  // Of two who use a link at once, only one deletes it.
  const { count } = await tx.invitation.deleteMany({ where: { hash: hashSecret(token) } });
  if (!invitation || count === 0) throw gone();
  const { role, project } = invitation;
  const key = { projectId: project.id, userId: await getUserId() };
  const lower: Role[] = ROLES.slice(0, ROLES.indexOf(role));
  await tx.membership.createMany({ data: { ...key, role }, skipDuplicates: true });
  await tx.membership.updateMany({ where: { ...key, role: { in: lower } }, data: { role } });
  return project.slug;
}

function gone(): Refusal {
  return new Refusal("not-found", "this invitation has been used or revoked, or has expired");
}
