import { z } from "zod";
import { getDb, type Project, type Transaction } from "@/app/_server/platform/db";
import { storableText } from "@/app/_server/platform/db/storable";
import { noSuch, validate } from "@/app/_server/platform/http/refusal";
import type { Principal } from "./principal";
import { ROLES } from "./roles";

export const roleChangeSchema = z.strictObject({ role: z.enum(ROLES) });
export const memberSchema = z.object({ id: z.string(), name: z.string(), email: z.string(), role: z.enum(ROLES) });
export type Member = z.output<typeof memberSchema>;

export async function listMembers({ id: projectId }: Project): Promise<Member[]> {
  const rows = await getDb().membership.findMany({
    where: { projectId },
    include: { user: true },
    orderBy: [{ user: { name: "asc" } }, { userId: "asc" }],
  });
  return rows.map(({ user, role }) => memberSchema.parse({ ...user, role }));
}

/** An owner, who sees every account, may also add one this way. A project's admin invites. */
export function setRole(project: Project, id: string, input: unknown, by: Principal): Promise<Member> {
  const { role } = validate(roleChangeSchema, input);
  const key = { projectId: project.id, userId: storableText(id) };
  return getDb().$transaction(async (tx) => {
    const user = await tx.user.findUnique({ where: { id: key.userId } });
    if (user && by.owner) await tx.membership.createMany({ data: { ...key, role }, skipDuplicates: true });
    const { count } = await tx.membership.updateMany({ where: key, data: { role } });
    if (count === 0) throw noSuch(project, "member", id);
    await dropStaleInvitations(tx, key.userId);
    return memberSchema.parse({ ...user, role });
  });
}

export function removeMember(project: Project, id: string): Promise<void> {
  const userId = storableText(id);
  return getDb().$transaction(async (tx) => {
    const { count } = await tx.membership.deleteMany({ where: { projectId: project.id, userId } });
    if (count === 0) throw noSuch(project, "member", id);
    await dropStaleInvitations(tx, userId);
  });
}

/** Drops the invitations that a user could no longer make, which would otherwise be a way back in. */
export async function dropStaleInvitations(tx: Transaction, userId: string): Promise<void> {
  const notAdmin = { memberships: { none: { userId, role: "admin" } } };
  await tx.invitation.deleteMany({ where: { inviter: { id: userId, owner: false }, project: notAdmin } });
}
