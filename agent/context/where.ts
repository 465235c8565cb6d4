import { basename } from "node:path";
import { runSchema, type Upload, uploadSchema } from "@/core/schema/upload";
import { markOf } from "../shared/secrets/token-mark";
import { UsageError } from "../shared/exit";
import { type WhereOptions, type Resolved, resolveRevision } from "./revision";
import { readCiJob } from "./ci";
import { type CodeRule, loadCodeRule } from "./code-rule";
import * as git from "./git";

export interface Where extends Pick<Resolved, "doubt"> {
  /** The checkout, or the working directory outside one. */
  root: string;
  inGit: boolean;
  codeRule: CodeRule;
  revision: Omit<Upload, "version" | "id" | "runs">;
}

const flagsSchema = uploadSchema
  .pick({ project: true, branch: true, commit: true })
  .extend({ target: runSchema.shape.target })
  .partial();

export async function resolveWhere(options: WhereOptions): Promise<Where> {
  checkFlags(options);
  const [root, origin, head] = await Promise.all([git.checkoutRoot(), git.originUrl(), git.readCommit("HEAD")]);
  const job = await readCiJob(head);
  const { revision, doubt } = await resolveRevision(options, job, head);
  return {
    root: root ?? process.cwd(),
    inGit: root !== undefined,
    codeRule: await loadCodeRule(root ?? process.cwd()),
    doubt,
    revision: {
      project: options.project || slugOf(job?.repository ?? origin ?? root ?? process.cwd()),
      tokenMark: options.project ? undefined : markOf(process.env.RACEBOARD_TOKEN),
      ...revision,
      shard: options.shard || undefined,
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
