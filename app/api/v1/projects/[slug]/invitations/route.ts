import { createInvitation, listInvitations } from "@/app/_server/domains/auth/invitations";
import { created, projectRoute } from "@/app/_server/entry/route";

export const GET = projectRoute("admin", ({ project }) => listInvitations(project));

export const POST = projectRoute("admin", async ({ project, body, by, linked }) =>
  created(linked(await createInvitation(project, await body(), by))),
);
