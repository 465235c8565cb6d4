import { listMembers } from "@/app/_server/auth/members";
import { route, type Route } from "@/app/_server/http/route";
import { requireProject } from "@/app/_server/projects";

export const GET: Route<{ slug: string }> = route("admin", async (_, { slug }) =>
  Response.json({ items: await listMembers(await requireProject(slug)) }),
);
