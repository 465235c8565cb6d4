"use server";

import { headers } from "next/headers";
import { tellToken } from "@/app/_components/access/words";
import type { Fields } from "@/app/_components/ui/fields";
import { projectAction } from "@/app/_server/domains/auth/actions";
import { createInvitation, revokeInvitation } from "@/app/_server/domains/auth/invitations";
import { removeMember, setRole } from "@/app/_server/domains/auth/members";
import { createToken, revokeToken } from "@/app/_server/domains/auth/tokens";
import { withOrigin } from "@/app/_server/platform/http/urls";

export const setRoleAction = projectAction("admin", ({ project, by }, id: string, role: string) =>
  setRole(project, id, { role }, by),
);

export const addMemberAction = projectAction("admin", async ({ project, by }, fields: Fields) => {
  const { name } = await setRole(project, fields.id ?? "", { role: fields.role }, by);
  return { title: `${name} is a member now` };
});

export const removeMemberAction = projectAction("admin", ({ project }, id: string) => removeMember(project, id));

export const inviteAction = projectAction("admin", async ({ project, by }, fields: Fields) => {
  const { url } = withOrigin(await headers(), await createInvitation(project, fields, by));
  return { title: "Send this link yourself. It works once, and is shown only now", secret: url };
});

export const revokeInvitationAction = projectAction("admin", ({ project }, id: string) =>
  revokeInvitation(project, id),
);

export const createAgentTokenAction = projectAction("admin", async ({ project, by }, fields: Fields) =>
  tellToken(await createToken({ projectId: project.id }, fields, by)),
);

export const revokeAgentTokenAction = projectAction("admin", ({ project }, id: string) =>
  revokeToken({ projectId: project.id }, id),
);
