import { bringBack, listRetirements, retire } from "@/app/_server/domains/manage/retirements";
import { created, projectRoute } from "@/app/_server/entry/route";

export const GET = projectRoute("view", ({ project }) => listRetirements(project));

export const POST = projectRoute("admin", async ({ project, body, by }) =>
  created(await retire(project, await body(), by)),
);

/** By its query, since a target's name may hold slashes and dots. */
export const DELETE = projectRoute("admin", ({ project, request, by }) =>
  bringBack(project, Object.fromEntries(request.nextUrl.searchParams), by),
);
