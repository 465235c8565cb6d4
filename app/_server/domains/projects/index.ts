import { z } from "zod";
import { slugSchema } from "@/core/schema/upload";
import { getDb, type Prisma, type Project, type Transaction } from "@/app/_server/platform/db";
import { storableText } from "@/app/_server/platform/db/storable";
import { Refusal, validate } from "@/app/_server/platform/http/refusal";
import { singleton } from "@/app/_server/platform/runtime";
import { Turns } from "@/app/_server/platform/turns";

const DEFAULT_BRANCH = "main";

export const newProjectSchema = z.object({
  slug: slugSchema,
  defaultBranch: z.string().trim().min(1, "a branch needs a name").max(500).transform(storableText).optional(),
  repository: z
    .string()
    .max(500)
    .regex(/^(github:[\w.-]+\/[\w.-]+|gitlab:[\w.-]+(\/[\w.-]+)+)$/, 'use "github:owner/name" or "gitlab:group/name"')
    .refine((repository) => !/[:/]\.+(\/|$)/.test(repository), "a name cannot be only dots")
    .nullish(),
});

export async function createProject(given: unknown): Promise<Project> {
  const input = validate(newProjectSchema, given);
  await refuseTaken(getDb(), input.slug);
  const data = { ...input, defaultBranch: input.defaultBranch ?? DEFAULT_BRANCH };
  const [project] = await getDb().project.createManyAndReturn({ data, skipDuplicates: true });
  if (!project) throw new Refusal("conflict", `the project "${input.slug}" exists already`);
  return project;
}

/** Picks the project that has this name, or had it before it was renamed. */
export function answeringTo(slug: string): Prisma.ProjectWhereInput {
  return { OR: [{ slug }, { formerNames: { some: { slug } } }] };
}

/** Refuses a name that a project other than `own` answers to. */
export async function refuseTaken(tx: Transaction, slug: string, own?: Project): Promise<void> {
  const holder = await tx.project.findFirst({ where: answeringTo(slug) });
  if (!holder || holder.id === own?.id) return;
  if (holder.slug === slug) throw new Refusal("conflict", `the project "${slug}" exists already`);
  throw new Refusal("conflict", `"${slug}" still leads to "${holder.slug}": release that name in its settings first`);
}

/**
 * Goes around a transaction that locks a project. This board's writers to a project wait here, with no connection,
 * so that at most one of them holds the lock or waits for it, and the pool stays free for pages and other projects.
 */
export async function inProjectTurn<T>(slug: string, work: () => Promise<T>): Promise<T> {
  const queues = singleton("project-turns", () => new Map<string, Turns>());
  const turns = queues.get(slug) ?? new Turns(1);
  queues.set(slug, turns);
  try {
    return await turns.take(work);
  } finally {
    if (turns.isIdle && queues.get(slug) === turns) queues.delete(slug);
  }
}

/**
 * The project as it is now, held until the transaction ends. Uploads to one project thus take turns, on however many
 * boards, and two can never both find a bug new. Reviews take their turn too; reading does not wait.
 * Open the transaction inside `inProjectTurn`.
 */
export async function lockProject(tx: Transaction, { id, slug }: Pick<Project, "id" | "slug">): Promise<Project> {
  await tx.$executeRaw`SELECT FROM projects WHERE id = ${id} FOR NO KEY UPDATE`;
  const project = await tx.project.findUnique({ where: { id } });
  if (!project) throw new Refusal("not-found", `the project "${slug}" has been deleted`);
  return project;
}

/** For a project's first upload, or one of several that race to be it. */
export async function ensureProject(tx: Transaction, slug: string, hint = ""): Promise<Project> {
  const defaultBranch = hint.trim() || DEFAULT_BRANCH;
  await tx.project.createMany({ data: { slug, defaultBranch }, skipDuplicates: true });
  return tx.project.findUniqueOrThrow({ where: { slug } });
}

/** Runs one change of a project in its turn, whole or not at all. */
export function changeProject<T>(project: Project, work: (tx: Transaction, now: Project) => Promise<T>): Promise<T> {
  return inProjectTurn(project.slug, () =>
    getDb().$transaction(async (tx) => work(tx, await lockProject(tx, project))),
  );
}

export function listProjects(where: Prisma.ProjectWhereInput): Promise<Project[]> {
  return getDb().project.findMany({ where, orderBy: { slug: "asc" } });
}

export async function findProject(slug: string): Promise<Project | null> {
  return slugSchema.safeParse(slug).success ? getDb().project.findFirst({ where: answeringTo(slug) }) : null;
}

export async function requireProject(slug: string): Promise<Project> {
  const project = await findProject(slug);
  if (!project) throw new Refusal("not-found", `there is no project "${slug}"`);
  return project;
}

/** A project as the API tells it. */
export function describeProject({ slug, defaultBranch, repository }: Project): z.output<typeof newProjectSchema> {
  return { slug, defaultBranch, repository };
}

export async function formerNamesOf({ id: projectId }: Project): Promise<string[]> {
  const names = await getDb().formerName.findMany({ where: { projectId }, orderBy: { slug: "asc" } });
  return names.map(({ slug }) => slug);
}
