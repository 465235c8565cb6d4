import { listMembers } from "@/app/_server/domains/auth/members";
import { route, type Route } from "@/app/_server/entry/route";
import { requireProject } from "@/app/_server/domains/projects";

export const GET: Route<{ slug: string }> = route("admin", async (_, { slug }) =>
  Response.json({ items: await listMembers(await requireProject(slug)) }),
);
