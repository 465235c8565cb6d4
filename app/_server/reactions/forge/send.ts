import { clip } from "@/core/base/words";
import { headlineOf, stateOf } from "@/core/check/check";
import { digest } from "@/core/identity/digest";
import { formerNamesOf } from "@/app/_server/domains/projects";
import { getDb } from "@/app/_server/platform/db";
import type { Attempt, Sent } from "@/app/_server/platform/deliveries/queue";
import { getRuntime } from "@/app/_server/platform/runtime";
import { ForgeApi } from "./api";
import { checkCommit, checkPullRequest, type CommitCheck } from "./check";
import { keepComment } from "./comment";
import { parseRepository, type CommitStatus, type StatusRequest } from "./forge";
import { openOnGitHub, statusOnGitHub } from "./github";
import { openOnGitLab, statusOnGitLab } from "./gitlab";
import type { CommitStatusPayload, PullRequestPayload } from "./requests";

const OPEN = { github: openOnGitHub, gitlab: openOnGitLab };
const STATUS = { github: statusOnGitHub, gitlab: statusOnGitLab };
const NO_REPOSITORY: Sent = { state: "skipped", detail: "the project has no repository" };
/** GitHub's limit; GitLab's is 255. */
const MAX_DESCRIPTION = 140;

/** Brings a pull request's comment and status up to what the board knows now. Doing it twice does no harm. */
export async function sendPullRequest(attempt: Attempt): Promise<Sent> {
  const { delivery, project, line, origin } = attempt;
  if (!project.repository) return NO_REPOSITORY;
  const { forge, path } = parseRepository(project.repository);
  const number = Number(delivery.key);
  const api = new ForgeApi(forge, getRuntime().forges[forge], line);
  const pull = await OPEN[forge](api, path, number);
  // Once merged, its new findings are known on the default branch, and a refresh would rewrite what it brought.
  if (pull.isClosed && (delivery.payload as PullRequestPayload).cause === "refresh") {
    return { state: "skipped", detail: "closed, so its comment stays as it was" };
  }

  const check = await checkPullRequest({ project, number, pull, origin });
  const url = pull.commentUrl(await keepComment(pull, [project.slug, ...(await formerNamesOf(project))], check));
  return { ...(await setStatus(attempt, api, check, (status) => pull.statusRequest(status))), url };
}

/** A status alone, of one given commit: a merge queue's, or one that an upload was removed from. */
export async function sendCommitStatus(attempt: Attempt): Promise<Sent> {
  const { delivery, project, line, origin } = attempt;
  if (!project.repository) return NO_REPOSITORY;
  const { forge, path } = parseRepository(project.repository);
  const { pr, branch } = delivery.payload as CommitStatusPayload;
  const api = new ForgeApi(forge, getRuntime().forges[forge], line);
  const check = await checkCommit({ project, commit: delivery.key, pr, sourceBrowser: "", origin });
  if (pr === null)
    return setStatus(attempt, api, check, (status) => STATUS[forge](path, { ...status, ref: branch ?? undefined }));
  // The pull request's own delivery writes the same status, so neither knows what the forge holds.
  const where = { projectId: project.id, kind: "pull-request", key: String(pr) };
  await getDb().delivery.updateMany({ where, data: { memo: null } });
  const pull = await OPEN[forge](api, path, pr);
  return { ...(await setStatus(attempt, api, check, (status) => pull.statusRequest(status))), memo: undefined };
}

/** Also under each former name of the project, which the branch's protection may still require. */
async function setStatus(
  { delivery, project }: Attempt,
  api: ForgeApi,
  check: CommitCheck,
  requestOf: (status: CommitStatus) => StatusRequest,
): Promise<Sent> {
  const { commit, url } = check;
  if (!commit || !/^\w+$/.test(commit)) return { state: "delivered", detail: "no status: the runs name no commit" };
  const status = { commit, url, state: stateOf(check), description: clip(headlineOf(check), MAX_DESCRIPTION) };
  const names = [project.slug, ...(await formerNamesOf(project))];
  const requests = names.map((name) => requestOf({ ...status, name: `raceboard/${name}` }));
  const memo = digest([api.url, ...requests]);
  // GitHub keeps 1,000 statuses for a commit, and then refuses more.
  if (memo !== delivery.memo) for (const { path, body } of requests) await api.write("POST", path, body);
  return { state: "delivered", memo };
}
