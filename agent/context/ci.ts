import { readFile } from "node:fs/promises";
import { z } from "zod";
import type { Commit } from "./git";

/** What a CI job says, as far as its checkout agrees. On a pull request these are its head and source branch. */
export interface CiJob {
  /** As `owner/name`. */
  repositoryPath?: string;
  repository?: string;
  defaultBranch?: string;
  /** Whether HEAD is the commit that the job names, is another, or does not show what the job runs. */
  checkout: "named" | "other" | "unknown";
  branch?: string;
  commit?: string;
  pr?: number;
  mergeQueue?: boolean;
}

type Checkout = Omit<CiJob, "repositoryPath" | "repository" | "defaultBranch">;

const githubEventSchema = z.object({
  repository: z.object({ default_branch: z.string().optional() }).optional(),
  pull_request: z
    .object({ number: z.number().optional(), head: z.object({ sha: z.string(), ref: z.string().optional() }) })
    .optional(),
  issue: z.object({ number: z.number(), pull_request: z.unknown().optional() }).optional(),
  workflow_run: z
    .object({ head_sha: z.string(), pull_requests: z.array(z.object({ number: z.number() }).nullable()).optional() })
    .optional(),
});

type GithubEvent = z.infer<typeof githubEventSchema>;

/** CI systems set the variables that do not apply to an empty string. */
function variable(name: string): string | undefined {
  return process.env[name] || undefined;
}

function numberIn(text: string | undefined): number | undefined {
  return text && /^[1-9]\d{0,8}$/.test(text) ? Number(text) : undefined;
}

export async function readCiJob(head: Commit | undefined): Promise<CiJob | undefined> {
  if (variable("GITHUB_ACTIONS")) return githubJob(head);
  if (variable("GITLAB_CI")) return gitlabJob(head);
  return undefined;
}

/** The Markdown file that GitHub shows on the job's page. */
export function jobSummaryFile(): string | undefined {
  return variable("GITHUB_STEP_SUMMARY");
}

/** The address under which the job's forge shows the repository's files. */
export function sourceBrowserUrl(): string | undefined {
  const [server, repository, project] = ["GITHUB_SERVER_URL", "GITHUB_REPOSITORY", "CI_PROJECT_URL"].map(variable);
  if (server && repository) return `${server}/${repository}/blob`;
  return project && `${project}/-/blob`;
}

async function githubEvent(): Promise<GithubEvent> {
  try {
    return githubEventSchema.parse(JSON.parse(await readFile(variable("GITHUB_EVENT_PATH") ?? "", "utf8")));
  } catch {
    // A container or a batch job may inherit the variables without the file.
    return {};
  }
}

function checkoutOf(head: Commit | undefined, sha: string | undefined): CiJob["checkout"] {
  if (!head) return "unknown";
  return head.sha === sha ? "named" : "other";
}

async function githubJob(head: Commit | undefined): Promise<CiJob> {
  const event = await githubEvent();
  const repository = variable("GITHUB_REPOSITORY");
  const checkout = githubPullRequest(event, head) ?? githubBranch(event, head);
  return { repository, repositoryPath: repository, defaultBranch: event.repository?.default_branch, ...checkout };
}

function githubPullRequest({ pull_request: request }: GithubEvent, head: Commit | undefined): Checkout | undefined {
  const sha = variable("GITHUB_SHA");
  const mergeOf = numberIn(/^refs\/pull\/(\d+)\//.exec(variable("GITHUB_REF") ?? "")?.[1]);
  const [pr, branch] = [request?.number ?? mergeOf, request?.head.ref ?? variable("GITHUB_HEAD_REF")];
  if (!pr && !branch) return undefined;
  if (!head) return { pr, branch, commit: request?.head.sha, checkout: "unknown" };
  // GITHUB_SHA is then a merge that GitHub made, whose second parent is the head.
  const isMerge = mergeOf !== undefined && head.sha === sha;
  const commit = request?.head.sha ?? (isMerge ? head.parents[1] : head.sha);
  if (isMerge || commit === head.sha || commit === head.parents[1]) return { pr, branch, commit, checkout: "named" };
  // pull_request_target checks out the base unless it is told otherwise, and that says nothing of the pull request.
  return head.sha === sha ? undefined : { pr, branch, commit: head.sha, checkout: "other" };
}

/** A job that a comment or another workflow started names the default branch, whatever it goes on to check out. */
function githubBranch({ issue, workflow_run: earlier }: GithubEvent, head: Commit | undefined): Checkout {
  const sha = variable("GITHUB_SHA");
  const checkout = checkoutOf(head, sha);
  if (head && checkout === "other") {
    const started = earlier?.head_sha === head.sha ? earlier.pull_requests?.[0]?.number : undefined;
    const pr = issue?.pull_request ? issue.number : started;
    const merged = pr && head.parents[0] === sha ? head.parents[1] : undefined;
    return { checkout, pr, commit: merged ?? head.sha };
  }
  const branch = variable("GITHUB_REF")?.replace(/^refs\/heads\//, "") ?? variable("GITHUB_REF_NAME");
  // What it runs may be the other workflow's build.
  const isOthers = earlier && earlier.head_sha !== sha;
  const mergeQueue = variable("GITHUB_EVENT_NAME") === "merge_group" || branch?.startsWith("gh-readonly-queue/");
  return { checkout: isOthers ? "unknown" : checkout, branch, commit: sha, mergeQueue };
}

function gitlabJob(head: Commit | undefined): CiJob {
  return {
    repository: variable("CI_PROJECT_NAME"),
    repositoryPath: variable("CI_PROJECT_PATH"),
    defaultBranch: variable("CI_DEFAULT_BRANCH"),
    ...gitlabCheckout(head),
  };
}

function gitlabCheckout(head: Commit | undefined): Checkout {
  const [sha, tag, pr] = [variable("CI_COMMIT_SHA"), variable("CI_COMMIT_TAG"), variable("CI_MERGE_REQUEST_IID")];
  const checkout = checkoutOf(head, sha);
  // A train's commit holds the merge requests ahead of this one too, whose bugs are not this one's.
  if (variable("CI_MERGE_REQUEST_EVENT_TYPE") === "merge_train" && checkout !== "other") {
    return { checkout, commit: sha, branch: `refs/merge-requests/${pr}/train`, mergeQueue: true };
  }
  const request = { pr: numberIn(pr), branch: variable("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME") };
  if (checkout === "other") return { ...request, checkout, commit: head?.sha };
  return {
    ...request,
    checkout,
    branch:
      request.branch ?? (tag ? `refs/tags/${tag}` : (variable("CI_COMMIT_BRANCH") ?? variable("CI_COMMIT_REF_NAME"))),
    // The first is set only in merged-results pipelines, where the second is the merge commit.
    commit: variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") ?? sha,
  };
}
