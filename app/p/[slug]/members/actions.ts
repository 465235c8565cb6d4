"use server";

import { headers } from "next/headers";
import type { Told } from "@/app/_components/access/action-form";
import { tellToken } from "@/app/_components/access/words";
import type { Fields } from "@/app/_components/ui/fields";
import { inProject } from "@/app/_server/domains/auth/actions";
import { createInvitation, revokeInvitation } from "@/app/_server/domains/auth/invitations";
import { removeMember, setRole } from "@/app/_server/domains/auth/members";
import { createToken, revokeToken } from "@/app/_server/domains/auth/tokens";
import type { ActionResult } from "@/app/_server/platform/http/action-result";
import { withOrigin } from "@/app/_server/platform/http/urls";

export async function setRoleAction(slug: string, id: string, role: string): Promise<ActionResult> {
  return inProject(slug, "admin", (project, by) => setRole(project, id, { role }, by));
}

export async function addMemberAction(slug: string, fields: Fields): Promise<ActionResult<Told>> {
  return inProject(slug, "admin", async (project, by) => {
    const { name } = await setRole(project, fields.id ?? "", { role: fields.role }, by);
    return { title: `${name} is a member now` };
  });
}

export async function removeMemberAction(slug: string, id: string): Promise<ActionResult> {
  return inProject(slug, "admin", (project) => removeMember(project, id));
}

export async function inviteAction(slug: string, fields: Fields): Promise<ActionResult<Told>> {
  return inProject(slug, "admin", async (project, by) => {
    const { url } = withOrigin(await headers(), await createInvitation(project, fields, by));
    return { title: "Send this link yourself. It works once, and is shown only now", secret: url };
  });
}

export async function revokeInvitationAction(slug: string, id: string): Promise<ActionResult> {
  return inProject(slug, "admin", (project) => revokeInvitation(project, id));
}

export async function createAgentTokenAction(slug: string, fields: Fields): Promise<ActionResult<Told>> {
  return inProject(slug, "admin", async ({ id }, by) => tellToken(await createToken({ projectId: id }, fields, by)));
}

export async function revokeAgentTokenAction(slug: string, id: string): Promise<ActionResult> {
  return inProject(slug, "admin", (project) => revokeToken({ projectId: project.id }, id));
}
