import type { Role } from "@/app/_server/domains/auth/roles";
import type { Told } from "./action-form";

export const ROLE_MEANINGS: Record<Role, string> = {
  viewer: "A viewer reads and exports.",
  triager: "A triager reviews, comments, suppresses and imports.",
  admin: "An admin triages, and manages members, tokens and settings.",
};

export function tellToken({ token }: { token: string }): Told {
  return { title: "Set RACEBOARD_TOKEN to this. It is shown only now", secret: token };
}
