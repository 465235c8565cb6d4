import { listMembers } from "@/app/_server/domains/auth/members";
import { projectRoute } from "@/app/_server/entry/route";

export const GET = projectRoute("admin", ({ project }) => listMembers(project));
