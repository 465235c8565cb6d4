import { changeUser, deleteUser, requireUser } from "@/app/_server/domains/auth/users";
import { route } from "@/app/_server/entry/route";

export const PATCH = route("owner", async ({ id, body, by }) => changeUser(await requireUser(id), await body(), by));

export const DELETE = route("owner", async ({ id, by }) => deleteUser(await requireUser(id), by));
