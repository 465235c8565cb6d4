import { revokeToken } from "@/app/_server/domains/auth/tokens";
import { projectRoute } from "@/app/_server/entry/route";

export const DELETE = projectRoute("admin", ({ project, id }) => revokeToken({ projectId: project.id }, id));
