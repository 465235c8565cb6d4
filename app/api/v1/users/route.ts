import { listUsers } from "@/app/_server/auth/users";
import { route, type Route } from "@/app/_server/http/route";

export const GET: Route = route("owner", async () => Response.json({ items: await listUsers() }));
