import { listUsers } from "@/app/_server/domains/auth/users";
import { route, type Route } from "@/app/_server/entry/route";

export const GET: Route = route("owner", async () => Response.json({ items: await listUsers() }));
