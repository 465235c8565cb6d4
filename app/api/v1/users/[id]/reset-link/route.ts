import { createResetLink } from "@/app/_server/domains/auth/passwords";
import { requireUser } from "@/app/_server/domains/auth/users";
import { route, type Route } from "@/app/_server/entry/route";
import { withOrigin } from "@/app/_server/platform/http/urls";

export const POST: Route<{ id: string }> = route("owner", async ({ headers }, { id }) =>
  Response.json(withOrigin(headers, await createResetLink(await requireUser(id))), { status: 201 }),
);
