// What may be asked of someone, and who has it. Pages import this too, so it stays free of the database.

/** Each role may do all that the ones before it may. */
export const ROLES = ["viewer", "triager", "admin"] as const;
export type Role = (typeof ROLES)[number];

/** The lowest role that meets each need. `upload` is also met by the project's agent tokens, and nothing else is. */
export const LOWEST_ROLE = { view: "viewer", triage: "triager", upload: "triager", admin: "admin" } as const;
export type ProjectNeed = keyof typeof LOWEST_ROLE;

/** `member` is met by any person on the board, whatever their projects; `owner` by those who run it. */
export type BoardNeed = "member" | "owner";

export type Need = ProjectNeed | BoardNeed;

export function meets(role: Role, need: ProjectNeed): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(LOWEST_ROLE[need]);
}
