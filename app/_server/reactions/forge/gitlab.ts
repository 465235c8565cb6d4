import { z } from "zod";
import type { ForgeApi } from "./api";
import type { CommitStatus, ForgeComment, PullRequest, StatusRequest } from "./forge";

// A status is a job in the commit's pipeline. A pending one would keep the pipeline of a lost shard running for ever.
const STATES = { failed: "failed", incomplete: "failed", waiting: "failed", passed: "success" };

const mergeRequestSchema = z.object({
  state: z.string(),
  sha: z.string().nullish(),
  web_url: z.url({ protocol: /^https?$/ }),
  source_branch: z.string().optional(),
  source_project_id: z.number().nullish(),
  target_project_id: z.number(),
  head_pipeline: z
    .object({ id: z.number(), project_id: z.number().optional(), sha: z.string(), ref: z.string() })
    .nullish(),
});
const userSchema = z.object({ id: z.number() });
const noteSchema = z.object({ id: z.number(), body: z.string().nullish(), author: userSchema.nullish() });

export async function openOnGitLab(api: ForgeApi, path: string, number: number): Promise<PullRequest> {
  const project = encodeURIComponent(path);
  const address = `/projects/${project}/merge_requests/${number}`;
  const request = await api.read(mergeRequestSchema, address);
  const notes = `${address}/notes`;
  return {
    head: request.sha ?? undefined,
    isClosed: request.state === "closed" || request.state === "merged",
    sourceBrowser: request.web_url.replace(/(\/-)?\/merge_requests\/\d+$/, "/-/blob"),
    commentUrl: (id) => `${request.web_url}#note_${id}`,
    comments: () => notesIn(api, notes),
    addComment: (body) => api.create(notes, { body }),
    editComment: (id, body) => api.write("PUT", `${notes}/${id}`, { body }),
    deleteComment: (id) => api.write("DELETE", `${notes}/${id}`),
    statusRequest: (status) => statusOnRequest(path, number, request, status),
  };
}

async function* notesIn(api: ForgeApi, notes: string): AsyncGenerator<ForgeComment> {
  const self = await api.read(userSchema, "/user");
  // Oldest first, so that a note written meanwhile shifts no page.
  const path = `${notes}?per_page=100&order_by=created_at&sort=asc`;
  for await (const { id, body, author } of api.readPages(noteSchema, path)) {
    yield { id, body: body ?? "", isOwn: author?.id === self.id };
  }
}

/**
 * A status that matches no pipeline gets one of its own, which could pass for the merge request's. So it goes to the
 * request's pipeline, whose commit, in a merged-results pipeline, is a merge that GitLab made of the head. A pipeline
 * in a fork is out of reach: the token may write only to the project itself.
 */
function statusOnRequest(
  path: string,
  number: number,
  request: z.infer<typeof mergeRequestSchema>,
  status: CommitStatus,
): StatusRequest {
  const { head_pipeline: pipeline, target_project_id: own } = request;
  const isOfHead = request.sha === status.commit && /^refs\/.*\/(merge|train)$/.test(pipeline?.ref ?? "");
  if (pipeline && (pipeline.project_id ?? own) === own && (pipeline.sha === status.commit || isOfHead)) {
    return statusOnGitLab(path, { ...status, commit: pipeline.sha, ref: pipeline.ref }, pipeline.id);
  }
  // A fork's branch may be named as one of the project's own, such as main.
  const ref = request.source_project_id === own ? request.source_branch : `refs/merge-requests/${number}/head`;
  return statusOnGitLab(path, { ...status, ref });
}

export function statusOnGitLab(path: string, status: CommitStatus, pipelineId?: number): StatusRequest {
  const { commit, name, state, description, url, ref } = status;
  return {
    path: `/projects/${encodeURIComponent(path)}/statuses/${commit}`,
    body: { state: STATES[state], name, description, target_url: url, ref, pipeline_id: pipelineId },
  };
}
