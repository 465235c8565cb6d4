import { bringBack, listRetirements, retire } from "@/app/_server/domains/manage/retirements";
import { requireProject } from "@/app/_server/domains/projects";
import { route, type Route } from "@/app/_server/entry/route";
import { readJson } from "@/app/_server/platform/http/body";

type ProjectRoute = Route<{ slug: string }>;

export const GET: ProjectRoute = route("view", async (_, { slug }) =>
  Response.json({ items: await listRetirements(await requireProject(slug)) }),
);

export const POST: ProjectRoute = route("admin", async (request, { slug }, principal) =>
  Response.json(await retire(await requireProject(slug), await readJson(request), principal), { status: 201 }),
);

/** By its query, since a target's name may hold slashes and dots. */
export const DELETE: ProjectRoute = route("admin", async ({ nextUrl }, { slug }, principal) =>
  Response.json(await bringBack(await requireProject(slug), Object.fromEntries(nextUrl.searchParams), principal)),
);
