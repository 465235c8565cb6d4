// Which code ran, and whether it is proven to be a branch's. Only a proven run of the default branch can fix a finding
// or make one known, so a CI job's variables are believed only as far as its checkout agrees with them.
import type { Shard, Upload } from "@/core/schema/upload";
import type { CiJob } from "./ci";
import * as git from "./git";

/** Which project, test and revision a result belongs to. */
export interface WhereOptions {
  project?: string;
  target?: string;
  branch?: string;
  commit?: string;
  pr?: number;
  shard?: Shard;
}

export type Revision = Pick<
  Upload,
  "branch" | "proof" | "commit" | "committedAt" | "dirty" | "pr" | "mergeQueue" | "defaultBranch"
>;

export interface Resolved {
  revision: Revision;
  /** Why a run that seems to be the default branch's does not count as such, and how to change that. */
  doubt?: string;
}

/** Flags first, then the CI's variables, then git. An empty flag, as from an unset variable, counts as not given. */
export async function resolveRevision(
  options: WhereOptions,
  job: CiJob | undefined,
  head: git.Commit | undefined,
): Promise<Resolved> {
  const defaultBranch = job?.defaultBranch ?? (await git.originDefaultBranch());
  const named = options.commit || job?.commit;
  const found = named ? await git.readCommit(named) : job?.pr ? undefined : head;
  const commit = found?.sha ?? named ?? null;
  const branch = options.branch || (job?.branch ?? (await git.currentBranch(defaultBranch)) ?? null);
  const isJobs = job?.checkout === "named" && job.commit === commit && (!options.branch || job.branch === branch);
  const proof = isJobs ? "ci" : options.branch ? "stated" : await gitProofOf(branch, commit, job);

  // What a CI job leaves in its checkout, it has generated from the commit.
  const mindsUntracked = !job && !options.branch;
  const isCheckedOut = head && (!options.commit || commit === head.sha);
  const change = isCheckedOut ? await git.firstChange(mindsUntracked) : undefined;
  const revision: Revision = {
    ...{ branch, proof, commit, committedAt: found?.committedAt, defaultBranch },
    dirty: isCheckedOut ? change !== undefined : undefined,
    pr: options.pr || (job?.pr ?? null),
    mergeQueue: (job?.mergeQueue && !options.pr) || undefined,
  };
  return { revision, doubt: doubtOf(revision, change, job, head) };
}

async function gitProofOf(branch: string | null, commit: string | null, job?: CiJob): Promise<Upload["proof"]> {
  if (!branch || !commit || job?.checkout === "unknown") return "none";
  const remote = await git.remoteOf(branch);
  // A job may have checked out a fork, whose main is not the project's.
  if (job && !(remote && (await git.isRemoteFor(remote, job.repositoryPath)))) return "none";
  const ref = remote ? `refs/remotes/${remote}/${branch}` : `refs/heads/${branch}`;
  return (await git.contains(ref, commit)) ? "git" : "none";
}

function doubtOf(revision: Revision, change?: string, job?: CiJob, head?: git.Commit): string | undefined {
  const { branch, proof, pr, defaultBranch } = revision;
  const isDefault = defaultBranch ? branch === defaultBranch : branch === "main" || branch === "master";
  if (pr || !isDefault || proof === "ci" || (proof !== "none" && !change)) return undefined;
  const cause =
    change ??
    (head
      ? `nothing shows that the ${job ? "project's" : "remote's"} ${branch} has this commit`
      : "git finds no checkout here; if this is the job's commit, say so with --branch");
  return `this result fixes nothing on ${branch} and makes nothing known: ${cause}`;
}
