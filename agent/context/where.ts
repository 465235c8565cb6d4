import { createHash } from "node:crypto";
import { basename } from "node:path";
import { runSchema, type Upload, uploadSchema } from "@/core/schema/upload";
import { shellQuote } from "@/core/shell";
import { UsageError } from "../exit";
import type { WhereOptions } from "../options";
import { readCiJob } from "./ci";
import * as git from "./git";

export interface Where {
  /** The checkout, or the working directory outside one. */
  root: string;
  inGit: boolean;
  revision: Omit<Upload, "version" | "id" | "runs">;
}

const MAX_TARGET = 500;
const flagsSchema = uploadSchema
  .pick({ project: true, branch: true, commit: true })
  .extend({ target: runSchema.shape.target })
  .partial();

/** Flags first, then the CI's variables, then git. An empty flag, as from an unset variable, counts as not given. */
export async function resolveWhere(options: WhereOptions): Promise<Where> {
  checkFlags(options);
  const [job, root, origin, originDefault, head, dirty] = await Promise.all([
    readCiJob(),
    git.checkoutRoot(),
    git.originUrl(),
    git.originDefaultBranch(),
    git.readCommit("HEAD"),
    git.isDirty(),
  ]);
  const defaultBranch = job?.defaultBranch ?? originDefault;
  const named = options.commit || job?.commit;
  const commit = named ? await git.readCommit(named) : job?.pr ? undefined : head;
  return {
    root: root ?? process.cwd(),
    inGit: root !== undefined,
    revision: {
      project: options.project || slugOf(job?.repository ?? origin ?? root ?? process.cwd()),
      branch: options.branch || (job?.branch ?? (await git.currentBranch(defaultBranch)) ?? null),
      commit: commit?.sha ?? named ?? null,
      committedAt: commit?.committedAt,
      dirty: head && (!options.commit || commit?.sha === head.sha) ? dirty : undefined,
      pr: options.pr || (job?.pr ?? null),
      shard: options.shard || undefined,
      defaultBranch,
    },
  };
}

/** The board would refuse these, but only after the run. */
function checkFlags(options: WhereOptions): void {
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== ""));
  const issue = flagsSchema.safeParse(given).error?.issues[0];
  if (issue) throw new UsageError(`--${String(issue.path[0])}: ${issue.message}`);
}

/** A project's slug from the last part of a repository's name, address or path. */
function slugOf(repository: string): string {
  const name = basename(repository.replaceAll(":", "/"), ".git").toLowerCase();
  const slug = name.replace(/[^a-z0-9._-]+/g, "-").replace(/^[^a-z0-9]+/, "");
  return slug.slice(0, 64) || "default";
}

/** The arguments are part of the name, or a clean `app --small` would fix what `app --large` found. */
export function targetOfCommand([program = "", ...args]: readonly string[]): string {
  return asTarget(shellQuote([basename(program), ...args]));
}

/** Fits a default name into a target's length. The hash keeps long names that differ only at their ends apart. */
export function asTarget(name: string): string {
  if (name.length <= MAX_TARGET) return name;
  const hash = createHash("sha256").update(name).digest("hex").slice(0, 12);
  return `${name.slice(0, MAX_TARGET - hash.length - 1)}…${hash}`;
}
