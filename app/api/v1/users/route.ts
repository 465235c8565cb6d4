import { listUsers } from "@/app/_server/domains/auth/users";
import { route } from "@/app/_server/entry/route";

export const GET = route("owner", () => listUsers());
