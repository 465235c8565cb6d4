import { headlineOf, stateOf } from "@/core/check/check";
import { digest } from "@/core/identity/digest";
import { clip } from "@/app/_server/platform/db/storable";
import type { Attempt, Sent } from "@/app/_server/platform/deliveries/queue";
import { getRuntime } from "@/app/_server/platform/runtime";
import { ForgeApi } from "./api";
import { checkPullRequest, type CommitCheck } from "./check";
import { keepComment } from "./comment";
import { parseRepository, type PullRequest, type StatusRequest } from "./forge";
import { openOnGitHub } from "./github";
import { openOnGitLab } from "./gitlab";
import type { PullRequestPayload } from "./requests";

const OPEN = { github: openOnGitHub, gitlab: openOnGitLab };
/** GitHub's limit; GitLab's is 255. */
const MAX_DESCRIPTION = 140;

/** Brings a pull request's comment and status up to what the board knows now. Doing it twice does no harm. */
export async function sendPullRequest({ delivery, project, line, origin }: Attempt): Promise<Sent> {
  if (!project.repository) return { state: "skipped", detail: "the project has no repository" };
  const { forge, path } = parseRepository(project.repository);
  const number = Number(delivery.key);
  const api = new ForgeApi(forge, getRuntime().forges[forge], line);
  const pull = await OPEN[forge](api, path, number);
  // Once merged, its new findings are known on the default branch, and a refresh would rewrite what it brought.
  if (pull.isClosed && (delivery.payload as PullRequestPayload).cause === "refresh") {
    return { state: "skipped", detail: "closed, so its comment stays as it was" };
  }

  const check = await checkPullRequest({ project, number, pull, origin });
  const { commit } = check;
  const url = pull.commentUrl(await keepComment(pull, project.slug, check));
  if (!commit || !/^\w+$/.test(commit))
    return { state: "delivered", url, detail: "no status: the runs name no commit" };
  const status = statusOf(pull, project.slug, commit, check);
  const memo = digest([api.url, status]);
  // GitHub keeps 1,000 statuses for a commit, and then refuses more.
  if (memo !== delivery.memo) await api.write("POST", status.path, status.body);
  return { state: "delivered", url, memo };
}

function statusOf(pull: PullRequest, slug: string, commit: string, check: CommitCheck): StatusRequest {
  const description = clip(headlineOf(check), MAX_DESCRIPTION);
  return pull.statusRequest({ commit, name: `raceboard/${slug}`, state: stateOf(check), description, url: check.url });
}
