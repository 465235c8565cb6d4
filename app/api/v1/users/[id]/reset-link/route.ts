import { createResetLink } from "@/app/_server/domains/auth/passwords";
import { requireUser } from "@/app/_server/domains/auth/users";
import { created, route } from "@/app/_server/entry/route";

export const POST = route("owner", async ({ id, linked }) =>
  created(linked(await createResetLink(await requireUser(id)))),
);
