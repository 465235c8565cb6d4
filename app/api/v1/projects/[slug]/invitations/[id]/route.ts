import { revokeInvitation } from "@/app/_server/domains/auth/invitations";
import { projectRoute } from "@/app/_server/entry/route";

export const DELETE = projectRoute("admin", ({ project, id }) => revokeInvitation(project, id));
