import { Refusal } from "../http/refusal";
import type { Principal } from "./principal";
import type { Need } from "./roles";

/** Refuses a principal who lacks `need`, in the project `slug` if the need is a project's. */
export function permit(principal: Principal, need: Need, slug?: string): Promise<void> {
  if (principal.owner) return Promise.resolve();
  throw new Refusal("forbidden", `this needs ${need} access to ${slug ?? "the board"}`);
}
