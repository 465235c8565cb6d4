import { z } from "zod";
import { slugSchema } from "@/core/schema/upload";
import { getDb, type Prisma, type Project, type Transaction } from "../db";
import { storableText } from "../db/storable";
import { Refusal } from "../http/refusal";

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
 * The project, created if it is missing, and held until the transaction ends. Uploads to one project thus take turns,
 * on however many boards, and two can never both find a bug new. Reviews take their turn too; reading does not wait.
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
