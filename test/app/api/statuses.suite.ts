// Statuses and comments as the project around them changes.
import { describe, expect, test } from "vitest";
import { sectionOf } from "@/test/support/markdown";
import { flaw, runOf } from "../uploads";
import { newCommit, openPull, settled } from "../forge/support";
import { board, forges } from "./board";

async function open(name: "github" | "gitlab") {
  const pr = await openPull(() => board, forges[name]);
  const api = (method: string, path: string, body?: unknown) => board.api(method, `/projects/${pr.slug}${path}`, body);
  async function statusOf(commit = pr.pull.head) {
    await settled(board, pr.slug);
    return forges[name].statusesOf(commit).at(-1);
  }
  return { ...pr, api, statusOf };
}

// Each forge has a channel of its own, so the suites wait out their pauses side by side.
describe.concurrent.each(["github", "gitlab"] as const)("a merge queue on %s", (name) => {
  test("gets a status on its commit, and no comment", async () => {
    const pr = await open(name);
    const queued = { mergeQueue: true, pr: null, branch: "gh-readonly-queue/main/pr-1", commit: newCommit() };
    await pr.pushMain([runOf([flaw("old")], { startedAt: "2025-01-01T00:00:00Z" })]);
    await pr.push([runOf([flaw("old")])], queued);
    expect(await pr.statusOf(queued.commit)).toMatchObject({ state: "success" });
    await pr.push([runOf([flaw("added")], { target: "io" })], queued);
    expect(await pr.statusOf(queued.commit)).toMatchObject(
      name === "github"
        ? { state: "failure", context: `raceboard/${pr.slug}` }
        : { state: "failed", ref: queued.branch },
    );
    expect(pr.pull.comments).toEqual([]);
  });
});

describe.concurrent("on GitHub", () => {
  test.sequential("the comment names the checks had and lacking, and the status waits for a required one", async () => {
    const pr = await open("github");
    const racecheck = runOf([], { tool: "racecheck" });
    await pr.pushMain([runOf([]), racecheck, runOf([], { target: "io" })]);
    await pr.push([runOf([])]);
    expect(await pr.statusOf()).toMatchObject({ state: "success" });
    await pr.api("PATCH", "", { requiredChecks: [{ target: "solver", tool: "racecheck" }] });
    const { body } = await pr.comment();
    expect(sectionOf(body, "Not checked")).toMatch(/`solver` \| racecheck \(required\)[^]*`io` \| memcheck/);
    expect(sectionOf(body, "Checked")).toContain("`solver` | memcheck");
    expect(await pr.statusOf()).toMatchObject({ state: "pending" });
    await pr.push([racecheck]);
    expect(await pr.statusOf()).toMatchObject({ state: "success" });
  });

  test.sequential(
    "a removed upload takes back the green that it gave, to its own commit or by what it made known",
    async () => {
      const pr = await open("github");
      const wrong = await pr.pushMain([runOf([flaw("race")], { startedAt: "2025-01-01T00:00:00Z" })]);
      await pr.push([runOf([])], { commit: newCommit() });
      const own = await pr.push([runOf([flaw("race")])]);
      expect(await pr.statusOf()).toMatchObject({ state: "success" });
      await pr.api("DELETE", `/uploads/${wrong.id}`);
      expect(await pr.statusOf()).toMatchObject({ state: "failure" });
      await pr.api("DELETE", `/uploads/${own.id}`);
      expect(await pr.statusOf()).toMatchObject({ state: "pending" });
      expect((await pr.comment()).body).not.toContain("in race");
    },
  );
});

describe.concurrent("on GitLab", () => {
  test.sequential("a renamed project keeps its one comment, and the status under its former name", async () => {
    const pr = await open("gitlab");
    await pr.push([runOf([])]);
    const first = await pr.comment();
    await pr.api("PATCH", "", { slug: `${pr.slug}-2` });
    await pr.push([runOf([flaw("added")], { target: "io" })]);
    expect(await pr.comment()).toMatchObject({ id: first.id, body: expect.stringContaining(`/p/${pr.slug}-2/`) });
    expect(forges.gitlab.statusesOf(pr.pull.head).slice(-2)).toMatchObject([
      { name: `raceboard/${pr.slug}-2`, state: "failed" },
      { name: `raceboard/${pr.slug}`, state: "failed" },
    ]);
  });

  test.sequential(
    "comments rest while the project names another repository, and are kept up when it returns",
    async () => {
      const pr = await open("gitlab");
      const [{ id }] = (await pr.push([runOf([flaw("added")])])).findings;
      await pr.comment();
      await pr.api("PATCH", "", { repository: "gitlab:acme/typo" });
      await pr.api("PATCH", `/findings/${id}`, { review: "intended" });
      expect(await settled(board, pr.slug)).toMatchObject([{ state: "skipped" }]);
      await pr.api("PATCH", "", { repository: forges.gitlab.repository });
      expect(await pr.statusOf()).toMatchObject({ state: "success" });
    },
  );
});
