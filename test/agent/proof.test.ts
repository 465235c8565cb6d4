import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { gpuNode, recording } from "./support/node";

type Node = ReturnType<typeof gpuNode>;

async function labelsOf(node: Node, env = {}, ...flags: string[]) {
  await node.raceboard(["import", ...flags, recording("racecheck-analysis.log")], { env });
  return node.lastUpload();
}

/** A clone of team/waves whose main has one commit, and a branch with one more, which is checked out detached. */
function clone() {
  const node = gpuNode();
  const main = node.commit();
  node.git("remote", "add", "origin", "https://git.example/team/waves.git");
  node.git("update-ref", "refs/remotes/origin/main", main);
  node.git("checkout", "--detach");
  return { node, main, topic: node.commit() };
}

function github(node: Node, name: string, sha: string, event = {}, ref = "refs/heads/main") {
  const text = JSON.stringify({ repository: { default_branch: "main" }, ...event });
  return {
    ...{ GITHUB_ACTIONS: "true", GITHUB_REPOSITORY: "team/waves", GITHUB_EVENT_NAME: name },
    ...{ GITHUB_SHA: sha, GITHUB_REF: ref, GITHUB_EVENT_PATH: node.write(join(node.home, "event.json"), text) },
  };
}

describe("on a developer's machine", () => {
  test("main is proven while the remote has its commit, or when the caller says so", async () => {
    const { node } = clone();
    node.git("checkout", "main");
    expect(await labelsOf(node)).toMatchObject({ branch: "main", proof: "git", dirty: false });
    node.commit();
    expect(await labelsOf(node)).toMatchObject({ branch: "main", proof: "none" });
    expect((await labelsOf(node, {}, "--branch", "main")).proof).toBe("stated");
    node.git("remote", "remove", "origin");
    expect((await labelsOf(node)).proof).toBe("git");
  });

  test("another commit than HEAD is not the branch's just because it is named there", async () => {
    const { node, topic } = clone();
    node.git("checkout", "main");
    expect(await labelsOf(node, {}, "--commit", topic)).toMatchObject({ commit: topic, proof: "none" });
  });

  test("untracked source is a change, and what a build leaves is none", async () => {
    const { node } = clone();
    for (const path of ["notes.txt", "build/CMakeCache.txt", "build/gen/a.cu", "env/pyvenv.cfg", "env/bin/a.py"]) {
      node.write(path, "");
    }
    expect((await labelsOf(node)).dirty).toBe(false);
    node.write("src/fresh.cu", "");
    expect((await labelsOf(node)).dirty).toBe(true);
  });
});

describe("in GitHub Actions", () => {
  test("a push is proven by its checkout, and by nothing less", async () => {
    const { node, topic } = clone();
    node.write("generated.cu", "");
    const env = github(node, "push", topic);
    expect(await labelsOf(node, env)).toMatchObject({ branch: "main", commit: topic, proof: "ci", dirty: false });
    expect(await labelsOf(gpuNode(), env)).toMatchObject({ branch: "main", commit: topic, proof: "none" });
  });

  test("a job that a comment started is the pull request's whose code it runs", async () => {
    const { node, main, topic } = clone();
    const env = github(node, "issue_comment", main, { issue: { number: 4, pull_request: {} } });
    expect(await labelsOf(node, env)).toMatchObject({ branch: "HEAD", commit: topic, pr: 4, proof: "none" });
  });

  test("a fork's main is not the project's", async () => {
    const { node, main, topic } = clone();
    node.git("checkout", "-B", "main");
    node.git("update-ref", "refs/remotes/origin/main", topic);
    const env = github(node, "workflow_dispatch", main);
    expect((await labelsOf(node, env)).proof).toBe("git");
    node.git("remote", "set-url", "origin", "https://git.example/visitor/waves.git");
    expect(await labelsOf(node, env)).toMatchObject({ commit: topic, proof: "none" });
  });

  test("main's checkout proves nothing of a pull request, nor of another workflow's build", async () => {
    const { node, main, topic } = clone();
    node.git("checkout", "main");
    const request = { pull_request: { number: 4, head: { sha: topic, ref: "topic" } } };
    const onBase = await labelsOf(node, github(node, "pull_request_target", main, request));
    expect(onBase).toMatchObject({ branch: "main", commit: main, pr: null });
    const later = await labelsOf(node, github(node, "workflow_run", main, { workflow_run: { head_sha: topic } }));
    expect(later.proof).toBe("none");
  });

  test("a merge queue's run names the queue's commit", async () => {
    const { node, topic } = clone();
    const branch = "gh-readonly-queue/main/pr-4-abc";
    const labels = await labelsOf(node, github(node, "merge_group", topic, {}, `refs/heads/${branch}`));
    expect(labels).toMatchObject({ branch, commit: topic, pr: null, mergeQueue: true, proof: "ci" });
  });
});

describe("in GitLab CI", () => {
  const job = { GITLAB_CI: "true", CI_PROJECT_PATH: "team/waves", CI_DEFAULT_BRANCH: "main" };

  test("a job that checks out another commit is not main's", async () => {
    const { node, main, topic } = clone();
    const env = { ...job, CI_COMMIT_BRANCH: "main" };
    expect(await labelsOf(node, { ...env, CI_COMMIT_SHA: topic })).toMatchObject({ branch: "main", proof: "ci" });
    expect(await labelsOf(node, { ...env, CI_COMMIT_SHA: main })).toMatchObject({ commit: topic, proof: "none" });
  });

  test("a merge train is a merge queue", async () => {
    const { node, main, topic } = clone();
    const train = { CI_MERGE_REQUEST_IID: "4", CI_MERGE_REQUEST_EVENT_TYPE: "merge_train" };
    const env = { ...job, ...train, CI_COMMIT_SHA: topic, CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: main };
    expect(await labelsOf(node, env)).toMatchObject({ commit: topic, pr: null, mergeQueue: true });
  });
});
