import { removeMember, setRole } from "@/app/_server/domains/auth/members";
import { projectRoute } from "@/app/_server/entry/route";

export const PUT = projectRoute("admin", async ({ project, id, body, by }) => setRole(project, id, await body(), by));

export const DELETE = projectRoute("admin", ({ project, id }) => removeMember(project, id));
