import { createResetLink } from "@/app/_server/auth/passwords";
import { requireUser } from "@/app/_server/auth/users";
import { route, type Route } from "@/app/_server/http/route";
import { withOrigin } from "@/app/_server/http/urls";

export const POST: Route<{ id: string }> = route("owner", async ({ headers }, { id }) =>
  Response.json(withOrigin(headers, await createResetLink(await requireUser(id))), { status: 201 }),
);
