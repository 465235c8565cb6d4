import { z } from "zod";
import { slugSchema } from "@/core/schema/upload";
import { getDb, type Prisma, type Project, type Transaction } from "@/app/_server/platform/db";
import { storableText } from "@/app/_server/platform/db/storable";
import { Refusal } from "@/app/_server/platform/http/refusal";
import { singleton } from "@/app/_server/platform/runtime";
import { Turns } from "@/app/_server/platform/turns";

const DEFAULT_BRANCH = "main";

export const newProjectSchema = z.object({
  slug: slugSchema,
  defaultBranch: z.string().min(1).max(500).transform(storableText).optional(),
  repository: z
    .string()
    .max(500)
    .regex(/^(github:[\w.-]+\/[\w.-]+|gitlab:[\w.-]+(\/[\w.-]+)+)$/, 'use "github:owner/name" or "gitlab:group/name"')
    .refine((repository) => !/[:/]\.+(\/|$)/.test(repository), "a name cannot be only dots")
    .nullish(),
});

export async function createProject(input: z.output<typeof newProjectSchema>): Promise<Project> {
  const data = { ...input, defaultBranch: input.defaultBranch ?? DEFAULT_BRANCH };
  const [project] = await getDb().project.createManyAndReturn({ data, skipDuplicates: true });
  if (!project) throw new Refusal("conflict", `the project "${input.slug}" exists already`);
  return project;
}

/**
 * Goes around a transaction that calls `lockProject`. This board's writers to a project wait here, with no connection,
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
 * The project, created if it is missing, and held until the transaction ends. Uploads to one project thus take turns,
 * on however many boards, and two can never both find a bug new. Reviews take their turn too; reading does not wait.
 * Open the transaction inside `inProjectTurn`.
 */
export async function lockProject(tx: Transaction, slug: string, defaultBranch = DEFAULT_BRANCH): Promise<Project> {
  // Looking first spares the id sequence, which even a skipped insert draws from.
  if ((await tx.project.count({ where: { slug } })) === 0) {
    await tx.project.createMany({ data: { slug, defaultBranch }, skipDuplicates: true });
  }
  await tx.$executeRaw`SELECT FROM projects WHERE slug = ${slug} FOR NO KEY UPDATE`;
  return tx.project.findUniqueOrThrow({ where: { slug } });
}

export function listProjects(where: Prisma.ProjectWhereInput): Promise<Project[]> {
  return getDb().project.findMany({ where, orderBy: { slug: "asc" } });
}

export async function findProject(slug: string): Promise<Project | null> {
  return slugSchema.safeParse(slug).success ? getDb().project.findUnique({ where: { slug } }) : null;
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
