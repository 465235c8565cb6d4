import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { gpuNode, recording } from "./support/node";

type Node = ReturnType<typeof gpuNode>;

async function whereOf(node: Node, env = {}, ...flags: string[]) {
  await node.raceboard(["import", ...flags, recording("racecheck-analysis.log")], { env });
  return node.lastUpload();
}

describe("where a result belongs", () => {
  test("comes from git, and flags win", async () => {
    const node = gpuNode();
    node.write("a.cu", "one");
    const commit = node.commit();
    node.git("remote", "add", "origin", "git@example.com:team/Wave_Solver.git");
    node.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk");
    node.write("a.cu", "two");
    const fromGit = { project: "wave_solver", branch: "main", commit, dirty: true, pr: null, defaultBranch: "trunk" };
    expect(await whereOf(node, {}, "--branch", "", "--pr", "")).toMatchObject(fromGit);
    const flags = ["--project", "p", "--target", "t", "--branch", "b", "--commit", "abc1234", "--pr", "7"];
    const fromFlags = { project: "p", branch: "b", commit: "abc1234", pr: 7, runs: [{ target: "t" }] };
    expect(await whereOf(node, {}, ...flags)).toMatchObject(fromFlags);
  });

  test("is the directory's name, and no revision, outside git", async () => {
    expect(await whereOf(gpuNode())).toMatchObject({ project: "solver", branch: null, commit: null, pr: null });
  });

  test("is not the default branch when an older commit is checked out", async () => {
    const node = gpuNode();
    const older = node.commit();
    node.commit();
    node.git("checkout", "--detach");
    expect((await whereOf(node)).branch).toBe("main");
    node.git("checkout", older);
    expect(await whereOf(node)).toMatchObject({ branch: "HEAD", commit: older });
  });

  test("on a GitHub pull request is the head and its branch, with the event file or without", async () => {
    const node = gpuNode();
    node.commit();
    node.git("checkout", "-b", "faster");
    const head = node.commit();
    node.git("checkout", "--detach", "main");
    node.git("merge", "--no-ff", "-m", "Merge", "faster");
    const env = {
      GITHUB_ACTIONS: "true",
      GITHUB_REPOSITORY: "team/waves",
      GITHUB_REF: "refs/pull/12/merge",
      GITHUB_HEAD_REF: "faster",
      GITHUB_SHA: node.git("rev-parse", "HEAD"),
    };
    const expected = { project: "waves", branch: "faster", commit: head, pr: 12 };
    expect(await whereOf(node, env)).toMatchObject(expected);

    const event = {
      repository: { default_branch: "main" },
      pull_request: { number: 12, head: { sha: head, ref: "faster" } },
    };
    const GITHUB_EVENT_PATH = node.write(join(node.home, "event.json"), JSON.stringify(event));
    const onTarget = { ...env, GITHUB_EVENT_PATH, GITHUB_REF: "refs/heads/main" };
    expect(await whereOf(node, onTarget)).toMatchObject({ ...expected, defaultBranch: "main" });
  });

  const gitlab = { GITLAB_CI: "true", CI_COMMIT_SHA: "aaa", CI_DEFAULT_BRANCH: "main" };
  const request = { ...gitlab, CI_MERGE_REQUEST_IID: "5", CI_MERGE_REQUEST_SOURCE_BRANCH_NAME: "fix" };
  const github = { GITHUB_ACTIONS: "true", GITHUB_SHA: "aaa", GITHUB_HEAD_REF: "" };

  test.each([
    ["a GitHub push", { ...github, GITHUB_REF: "refs/heads/a/b" }, { branch: "a/b", commit: "aaa", pr: null }],
    ["a GitHub tag", { ...github, GITHUB_REF: "refs/tags/main" }, { branch: "refs/tags/main" }],
    ["a GitLab push", { ...gitlab, CI_COMMIT_BRANCH: "dev" }, { branch: "dev", commit: "aaa", defaultBranch: "main" }],
    [
      "a merge request",
      { ...request, CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: "" },
      { branch: "fix", commit: "aaa", pr: 5 },
    ],
    ["a merged result", { ...request, CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: "bbb" }, { commit: "bbb" }],
  ])("is read from %s", async (_, env, expected) => {
    expect(await whereOf(gpuNode(), env)).toMatchObject(expected);
  });
});

describe("source lines", () => {
  const source = Array.from({ length: 100 }, (_, i) => `line ${i + 1} put overrun main`).join("\n");

  /** The snippets of a log whose frames, at lines 13, 18, 67 and 83 to 85, name this file. */
  async function snippetsFor(node: Node, file: string, ...flags: string[]) {
    const input = readFileSync(recording("memcheck-overrun.log"), "utf8").replaceAll("faults.cu", file);
    await node.raceboard(["import", ...flags, "-"], { input });
    expect(node.lastRun().sites).toHaveLength(1);
    return node.lastRun().snippets;
  }

  test("reach six lines either side of each frame, unless --no-source is given", async () => {
    const node = gpuNode();
    const file = node.write("src/a.cu", source);
    node.commit();
    const snippets = await snippetsFor(node, file);
    expect(snippets.map(({ firstLine, lines }) => [firstLine, lines.length])).toEqual([
      [7, 18],
      [61, 13],
      [77, 15],
    ]);
    expect(snippets[0]).toMatchObject({ file, path: "src/a.cu" });
    expect(snippets[0].lines[0]).toMatch(/^line 7 /);
    expect(await snippetsFor(node, file, "--no-source")).toEqual([]);
  });

  test("are found by a bare, relative or foreign name, but never by a guess", async () => {
    const node = gpuNode();
    for (const path of ["src/a.cu", "src/twin.cu", "test/twin.cu"]) node.write(path, source);
    node.write("src/other.cu", "unrelated\n".repeat(100));
    node.commit();
    const pathOf = async (file: string) => (await snippetsFor(node, file))[0]?.path;
    for (const name of ["a.cu", "../src/a.cu", "/builds/7/a.cu", "C:\\ci\\src\\a.cu"]) {
      expect(await pathOf(name)).toBe("src/a.cu");
    }
    expect(await pathOf("/builds/7/test/twin.cu")).toBe("test/twin.cu");
    expect(await pathOf("twin.cu")).toBeUndefined();
    expect(await pathOf("/builds/vendor/other.cu")).toBeUndefined();
  });

  test.each(["in git", "without git"])(
    "never come from outside the checkout or from what is not source, %s",
    async (mode) => {
      const node = gpuNode();
      const outside = node.write(join(node.home, "outside.cu"), source);
      for (const path of [".env", "keys.pem", "fine.cu"]) node.write(path, source);
      symlinkSync(outside, join(node.cwd, "link.cu"));
      symlinkSync(".env", join(node.cwd, "env.cu"));
      if (mode === "in git") node.commit();
      node.write(".git/hidden.cu", source);
      for (const name of [outside, "../outside.cu", "link.cu", "env.cu", "keys.pem", `${node.cwd}/.git/hidden.cu`]) {
        expect(await snippetsFor(node, name), name).toEqual([]);
      }
      expect(await snippetsFor(node, "fine.cu")).not.toEqual([]);
    },
  );

  test("never come from an ignored file", async () => {
    const node = gpuNode();
    node.write(".gitignore", "secrets.py");
    const ignored = node.write("secrets.py", source);
    node.commit();
    expect(await snippetsFor(node, ignored)).toEqual([]);
  });
});
