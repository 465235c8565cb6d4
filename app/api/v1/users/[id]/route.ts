import { changeUser, deleteUser, requireUser } from "@/app/_server/domains/auth/users";
import { readJson } from "@/app/_server/platform/http/body";
import { route, type Route } from "@/app/_server/entry/route";

export const PATCH: Route<{ id: string }> = route("owner", async (request, { id }, by) =>
  Response.json(await changeUser(await requireUser(id), await readJson(request), by)),
);

export const DELETE: Route<{ id: string }> = route("owner", async (_, { id }, by) => {
  await deleteUser(await requireUser(id), by);
  return Response.json({});
});
