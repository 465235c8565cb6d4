import { z } from "zod";
import type { ForgeApi } from "./api";
import type { CommitStatus, ForgeComment, PullRequest, StatusRequest } from "./forge";

const STATES = { failed: "failure", incomplete: "error", waiting: "pending", passed: "success" };

const pullSchema = z.object({
  state: z.string().optional(),
  html_url: z.url({ protocol: /^https?$/ }).optional(),
  head: z.object({ sha: z.string() }).optional(),
});
const userSchema = z.object({ login: z.string().optional(), type: z.string().optional() });
const commentSchema = z.object({ id: z.number(), body: z.string().nullish(), user: userSchema.nullish() });

export async function openOnGitHub(api: ForgeApi, path: string, number: number): Promise<PullRequest> {
  const repository = `/repos/${path}`;
  const pull = await api.readIfAllowed(pullSchema, `${repository}/pulls/${number}`);
  const site = pull?.html_url?.replace(/\/pull\/\d+$/, "") ?? `${webUrlOf(api.url)}/${path}`;
  const thread = `${repository}/issues/${number}/comments`;
  return {
    head: pull?.head?.sha,
    isClosed: pull?.state === "closed",
    sourceBrowser: `${site}/blob`,
    commentUrl: (id) => `${site}/pull/${number}#issuecomment-${id}`,
    comments: () => commentsIn(api, thread),
    addComment: (body) => api.create(thread, { body }),
    editComment: (id, body) => api.write("PATCH", `${repository}/issues/comments/${id}`, { body }),
    deleteComment: (id) => api.write("DELETE", `${repository}/issues/comments/${id}`),
    statusRequest: (status) => statusOnGitHub(path, status),
  };
}

export function statusOnGitHub(path: string, { commit, name, state, description, url }: CommitStatus): StatusRequest {
  return {
    path: `/repos/${path}/statuses/${commit}`,
    body: { state: STATES[state], context: name, description, target_url: url },
  };
}

async function* commentsIn(api: ForgeApi, thread: string): AsyncGenerator<ForgeComment> {
  // An app's token may not ask who it is. Its comments are a bot's, which at least rules out every person's.
  const self = await api.readIfAllowed(userSchema, "/user");
  for await (const { id, body, user } of api.readPages(commentSchema, `${thread}?per_page=100`)) {
    yield { id, body: body ?? "", isOwn: self?.login ? user?.login === self.login : user?.type === "Bot" };
  }
}

/** The API is on a host of its own on github.com and ghe.com, and under a path on an Enterprise Server. */
function webUrlOf(apiUrl: string): string {
  return apiUrl.endsWith("/api/v3") ? apiUrl.slice(0, -"/api/v3".length) : apiUrl.replace("://api.", "://");
}
