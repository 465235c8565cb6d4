// What differs from one forge, token or set-up to the next, with the clients alone.
import { expect, onTestFinished, test, vi } from "vitest";
import { Line } from "@/app/_server/platform/deliveries/line";
import { ForgeApi } from "@/app/_server/reactions/forge/api";
import type { ForgeName } from "@/app/_server/reactions/forge/forge";
import { openOnGitHub } from "@/app/_server/reactions/forge/github";
import { openOnGitLab } from "@/app/_server/reactions/forge/gitlab";
import { readSettings } from "@/app/_server/entry/start/settings";
import { startForge } from "@/test/support/forges";
import { operationOf } from "@/test/support/github-description";
import { type Reply, startLoopback } from "@/test/support/loopback";

const FORBIDDEN = { status: 403, body: { message: "Resource not accessible by integration" } };

const newLine = (holdsChannel = true) => new Line({ renew: async () => holdsChannel }, new AbortController().signal);

async function clientOf(name: ForgeName, replies: Record<string, Reply>, holdsChannel = true) {
  const server = await startLoopback(({ url }) => replies[url.pathname] ?? FORBIDDEN);
  onTestFinished(() => server.stop());
  const line = newLine(holdsChannel);
  return { server, line, api: new ForgeApi(name, { apiUrl: server.origin, token: "token" }, line) };
}

test("a GitHub App, which may not ask who it is, takes no person's comment for its own", async () => {
  const body = ["User", "Bot"].map((type, id) => ({ id, body: "", user: { login: type, type } }));
  const { api } = await clientOf("github", { "/repos/a/b/issues/1/comments": { status: 200, body } });
  const own = [];
  for await (const { isOwn } of (await openOnGitHub(api, "a/b", 1)).comments()) own.push(isOwn);
  expect(own).toEqual([false, true]);
});

test("a renamed repository is followed, but not to another origin", async () => {
  const { server: elsewhere } = await clientOf("github", {});
  const { api } = await clientOf("github", {
    "/renamed": { status: 307, headers: { location: "/repositories/9" } },
    "/repositories/9": { status: 201, body: { id: 5 } },
    "/away": { status: 307, headers: { location: elsewhere.origin } },
  });
  expect(await api.create("/renamed", {})).toBe(5);
  await expect(api.create("/away", {})).rejects.toThrow(/redirects to .* RACEBOARD_GITHUB_API_URL/);
  expect(elsewhere.heard).toEqual([]);
});

test("nothing more is sent once a success has used up the limit, or another board has the channel", async () => {
  const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": `${Math.floor(Date.now() / 1000) + 600}` };
  const limited = await clientOf("github", { "/last": { status: 200, headers } });
  await limited.api.write("POST", "/last");
  await expect(limited.api.write("POST", "/last")).rejects.toThrow("used up");
  expect(limited.line.pauseMs).toBeGreaterThan(300_000);
  const ousted = await clientOf("github", {}, false);
  await expect(ousted.api.write("POST", "/any")).rejects.toThrow("taken over");
  expect([limited, ousted].map(({ server }) => server.heard.length)).toEqual([1, 0]);
});

async function statusesOnGitLab(more: object) {
  const request = { state: "opened", sha: "head", web_url: "https://git.example.org/a/b/c/-/merge_requests/3" };
  const body = { ...request, source_branch: "main", source_project_id: 1, target_project_id: 1, ...more };
  const { api } = await clientOf("gitlab", { "/projects/a%2Fb%2Fc/merge_requests/3": { status: 200, body } });
  const pull = await openOnGitLab(api, "a/b/c", 3);
  return (commit: string) => pull.statusRequest({ commit, name: "", state: "passed", description: "", url: "" });
}

test("GitLab's status joins a merged-results pipeline, but never the pipeline of another commit", async () => {
  const pipeline = { id: 8, project_id: 1, sha: "merge", ref: "refs/merge-requests/3/merge" };
  const statusOf = await statusesOnGitLab({ source_branch: "topic", head_pipeline: pipeline });
  expect(statusOf("head")).toMatchObject({ path: "/projects/a%2Fb%2Fc/statuses/merge", body: { pipeline_id: 8 } });
  expect(statusOf("older")).toMatchObject({ path: "/projects/a%2Fb%2Fc/statuses/older", body: { ref: "topic" } });
});

test("a fork's status goes to the project itself, and never to its branch of the same name", async () => {
  const ref = "refs/merge-requests/3/head";
  const path = "/projects/a%2Fb%2Fc/statuses/head";
  const ranIn = async (project_id: number) =>
    (await statusesOnGitLab({ source_project_id: 2, head_pipeline: { id: 8, project_id, sha: "head", ref } }))("head");
  expect(await ranIn(1)).toMatchObject({ path, body: { ref, pipeline_id: 8 } });
  expect(await ranIn(2)).toMatchObject({ path, body: { ref, pipeline_id: undefined } });
});

test("all that the board asks of GitHub, and all that the stand-in answers, is as GitHub describes it", async () => {
  const forge = await startForge("github");
  onTestFinished(() => forge.stop());
  const { RACEBOARD_GITHUB_API_URL: apiUrl, RACEBOARD_GITHUB_TOKEN: token } = forge.env;
  // Each line waits between its writes.
  const api = () => new ForgeApi("github", { apiUrl, token }, newLine());
  const { number, head } = forge.openPull("0".repeat(40));
  const open = () => openOnGitHub(api(), "acme/solver", number);
  const id = await (await open()).addComment("first");
  await (await open()).editComment(id, "second");
  const listed = [];
  for await (const comment of (await open()).comments()) listed.push(comment);
  expect(listed).toEqual([{ id, body: "second", isOwn: true }]);
  await (await open()).deleteComment(id);
  for (const state of ["failed", "incomplete", "waiting", "passed"] as const) {
    const status = { commit: head, name: "raceboard/a", state, description: "A line", url: "http://board.test/p/a" };
    const { path, body } = (await open()).statusRequest(status);
    await api().write("POST", path, body);
  }
  expect(forge.faults).toEqual([]);

  const path = `/repos/acme/solver/statuses/${head}`;
  await expect(api().write("POST", path, { state: "failed" })).rejects.toThrow("422");
  await expect(api().write("POST", path, { state: "success", targetUrl: "" })).rejects.toThrow("422");
  await expect(api().write("PUT", `/repos/acme/solver/issues/comments/${id}`, {})).rejects.toThrow("422");
  await expect(api().write("GET", "/repos/acme/solver/issues/1/comments?perPage=1")).rejects.toThrow("422");
  expect(forge.faults).toHaveLength(4);
  const user = operationOf("GET", "/user")!;
  expect(user.answer({ status: 200, body: { username: "a" } }).faults).not.toEqual([]);
  expect(user.answer({ status: 201 }).faults).not.toEqual([]);
});

test.each([
  ["RACEBOARD_GITLAB_API_URL", "git.example.org/api/v4"],
  ["RACEBOARD_GITHUB_API_URL", "https://user:hush@git.example.org"],
  ["RACEBOARD_GITHUB_TOKEN", "hush\nhush"],
])("a bad %s stops the start, and no secret is quoted", (name, value) => {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(readSettings).toThrow(new RegExp(`^${name}(?![^]*hush)`));
});
