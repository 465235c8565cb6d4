import { changesQuerySchema, listChanges } from "@/app/_server/domains/manage/record";
import { route, type Route } from "@/app/_server/entry/route";
import { validate } from "@/app/_server/platform/http/refusal";

export const GET: Route = route("owner", async ({ nextUrl }) => {
  const { limit, offset } = validate(changesQuerySchema, Object.fromEntries(nextUrl.searchParams));
  return Response.json(await listChanges(null, { take: limit, skip: offset }));
});
