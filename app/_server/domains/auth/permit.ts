import { slugSchema } from "@/core/schema/upload";
import { getDb, type Prisma } from "@/app/_server/platform/db";
import { Refusal } from "@/app/_server/platform/http/refusal";
import { answeringTo, findProject } from "../projects";
import type { Principal } from "./principal";
import { LOWEST_ROLE, meets, type Need, type Role } from "./roles";

/** Null in a project that is not the principal's, or does not exist. An owner is an admin everywhere. */
export async function roleOf({ owner, userId }: Principal, slug: string | undefined): Promise<Role | null> {
  if (owner) return "admin";
  const valid = slugSchema.safeParse(slug).data;
  if (!userId || !valid) return null;
  const membership = await getDb().membership.findFirst({ where: { userId, project: answeringTo(valid) } });
  return (membership?.role as Role | undefined) ?? null;
}

/** Picks the projects in which the principal has a role. */
export function visibleTo({ owner, userId = "" }: Principal): Prisma.ProjectWhereInput {
  return owner ? {} : { memberships: { some: { userId } } };
}

/** Refuses a principal who lacks `need`, in the project `slug` if the need is a project's. */
export async function permit(principal: Principal, need: Need, slug?: string): Promise<void> {
  if (principal.uploadsTo !== undefined) return permitAgent(principal.uploadsTo, need, slug);
  if (principal.owner || need === "member") return;
  if (need === "owner") throw new Refusal("forbidden", "only an owner of the board may do this");
  const role = await roleOf(principal, slug);
  // One answer for both, so that a project's name cannot be guessed.
  if (!role) throw new Refusal("not-found", `there is no project "${slug}", or you are not a member of it`);
  if (!meets(role, need)) {
    throw new Refusal("forbidden", `this needs the role ${LOWEST_ROLE[need]} in "${slug}", and yours is ${role}`);
  }
}

async function permitAgent(own: string, need: Need, slug = ""): Promise<void> {
  if (need === "upload") {
    if (slug === own || (await findProject(slug))?.slug === own) return;
    throw new Refusal("forbidden", `this token uploads to the project "${own}" only, not to "${slug}": see --project`);
  }
  const who = need === "member" ? "a member" : need === "owner" ? "an owner" : `a project's ${LOWEST_ROLE[need]}`;
  throw new Refusal(
    "forbidden",
    `an agent token may only upload. This needs the personal token of ${who}: make one on the board's page /account, and set RACEBOARD_TOKEN to it`,
  );
}
