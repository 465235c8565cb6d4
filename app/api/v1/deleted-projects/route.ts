import { listChanges } from "@/app/_server/domains/manage/record";
import { route, type Route } from "@/app/_server/entry/route";
import { sliceOf } from "@/app/_server/platform/http/slice";

export const GET: Route = route("owner", async ({ nextUrl }) => {
  return Response.json(await listChanges(null, sliceOf(nextUrl)));
});
