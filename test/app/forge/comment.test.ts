import { afterAll, describe, expect, test } from "vitest";
import { startLoopback } from "@/test/support/loopback";
import { readMarkdown, sectionOf } from "@/test/support/markdown";
import { board, cookie, forges, shareBoard } from "../api/board";
import { flaw, runOf } from "../uploads";
import { deliveriesOf, newCommit, openPull, settled, until } from "./support";

// Hooks end in reverse order, so this sees what the board sent as it stopped.
afterAll(() => expect(forges.github.faults).toEqual([]));
shareBoard();

const CRASHED = { reasons: [{ code: "crashed" as const, message: "crashed with SIGSEGV" }] };
const CREATE = /^POST .*\/(comments|notes)$/;
const EDIT = /^(PATCH|PUT) /;

// Each forge has a channel of its own, so the two suites wait out their pauses side by side.
describe.concurrent.each(["github", "gitlab"] as const)("on %s", (name) => {
  const open = () => openPull(() => board, forges[name]);
  const FAILED = name === "github" ? "failure" : "failed";

  test.sequential("one comment tells new, fixed, known and incomplete, with links, and a push edits it", async () => {
    const pr = await open();
    const main = newCommit();
    await pr.pushMain([runOf([flaw("old", 10), flaw("mended", 20)]), runOf([flaw("hidden")], { target: "io" })], main);
    const { findings } = await pr.push([
      runOf([flaw("old", 13), flaw("added", 30)]),
      runOf([], { target: "io", ...CRASHED }),
    ]);
    const first = await pr.comment();
    const { blobs } = forges[name];
    const links = (title: string) => readMarkdown(sectionOf(first.body, title)).links;
    const urlOf = (kernel: string) => findings.find(({ title }) => title.includes(kernel))!.url;
    expect(first.body).toContain("1 new finding, 1 fixed, 1 known, 1 run cut short");
    expect(links("New")).toEqual([urlOf("added"), `${blobs}/${pr.pull.head}/src/solver.cu#L30`]);
    expect(links("Known")).toEqual([urlOf("old"), `${blobs}/${pr.pull.head}/src/solver.cu#L13`]);
    expect(links("Fixed")).toEqual([expect.stringContaining("/findings/"), `${blobs}/${main}/src/solver.cu#L20`]);
    expect(sectionOf(first.body, "Incomplete")).toMatch(/`io` under memcheck.*\/runs\/.*crashed with SIGSEGV/);
    expect(first.body).not.toContain("hidden");
    expect(pr.status()).toMatchObject({ state: FAILED, target_url: expect.stringContaining(board.url) });
    if (name === "gitlab") expect(pr.status().pipeline_id).toBe(1000 + pr.pull.number);

    pr.pull.head = newCommit();
    await pr.push([runOf([flaw("old", 13)])]);
    expect(await pr.comment()).toMatchObject({ id: first.id, body: expect.stringContaining("No new findings") });
    expect(pr.status().state).toBe("success");
  });

  test.sequential("the comment's link tells the same, of a target that the default branch never ran", async () => {
    const pr = await open();
    await pr.pushMain([runOf([flaw("old")])], newCommit());
    await pr.push([runOf([flaw("old")]), runOf([flaw("added")], { target: "io" })]);
    const url = /\[Open on the board\]\(<?([^)>]+)/.exec((await pr.comment()).body)[1];
    expect(pr.status().target_url).toBe(url);
    const page = await (await fetch(url, { headers: { cookie } })).text();
    expect(/<h1.*?>(.*?)<\/h1>/.exec(page)[1]).toBe("1 new finding, 1 known");
    expect(/aria-label="New findings".*?<\/table>/.exec(page)[0].match(/ in \w+</g)).toEqual([" in added<"]);
  });

  test.sequential(
    "our comment on page 3 is edited, and other people's copies of its marker are left alone",
    async () => {
      const forge = forges[name];
      const pr = await open();
      forge.addComment(pr.pull, 1, `${pr.marker}\nPasted by a person`);
      for (let i = 0; i < 230; i++) forge.addComment(pr.pull, 2, `> ${pr.marker}\nRemark ${i}`);
      await pr.push([runOf([flaw("first")])]);
      const { id } = await pr.comment();
      for (let i = 0; i < 120; i++) forge.addComment(pr.pull, 2, `Later remark ${i}`);
      const others = () => JSON.stringify(pr.pull.comments.filter((comment) => comment.id !== id));
      const before = others();

      // The token must not follow a link to another origin.
      const elsewhere = await startLoopback(() => ({ status: 200, body: [] }));
      forge.options.linkOrigin = elsewhere.origin;
      await pr.push([runOf([flaw("second")])]);
      const edited = await pr.comment().finally(() => elsewhere.stop());
      forge.options.linkOrigin = "";
      expect(edited).toMatchObject({ id, body: expect.stringContaining("second") });
      expect(Math.floor(pr.pull.comments.findIndex((comment) => comment.id === id) / 100) + 1).toBe(3);
      expect(others()).toBe(before);
      expect(elsewhere.heard).toEqual([]);
    },
  );

  test.sequential("a deleted comment is written anew, and a double is removed", async () => {
    const pr = await open();
    await pr.push([runOf([flaw("first")])]);
    const { id } = await pr.comment();
    pr.pull.comments = [];
    await pr.push([runOf([flaw("first")])]);
    const anew = await pr.comment();
    expect(anew.id).not.toBe(id);
    forges[name].addComment(pr.pull, anew.author, anew.body);
    await pr.push([runOf([flaw("first")])]);
    expect(await pr.comment()).toEqual(anew);
    expect(forges[name].statusesOf(pr.pull.head)).toHaveLength(1);
  });

  test.sequential(
    "a 429 and a rate limit's 403 are waited out, and a 502 that took effect makes no second comment",
    async () => {
      const forge = forges[name];
      const pr = await open();
      const from = forge.heard.length;
      const prefix = name === "github" ? "x-ratelimit" : "ratelimit";
      // The forge's clock is years behind the board's.
      const usedUp = {
        date: new Date(1e12).toUTCString(),
        [`${prefix}-remaining`]: "0",
        [`${prefix}-reset`]: `${1e9 + 2}`,
      };
      forge.troubles.push(
        { on: CREATE, reply: { status: 429, headers: { "retry-after": "2" } } },
        { on: CREATE, reply: { status: 403, headers: usedUp, body: { message: "API rate limit exceeded" } } },
        { on: CREATE, reply: { status: 502, body: "<h1>Bad Gateway</h1>" }, takesEffect: true },
      );
      await pr.push([runOf([flaw("added")])]);
      expect((await pr.comment()).body).toContain("added");
      expect(pr.status().state).toBe(FAILED);
      const heard = forge.heard.slice(from);
      const silences = heard.flatMap((request, i) =>
        CREATE.test(`${request.method} ${request.url.pathname}`) ? heard[i + 1].at - request.at : [],
      );
      expect(silences).toHaveLength(3);
      expect(Math.min(...silences.slice(0, 2))).toBeGreaterThan(1990);
    },
  );

  test.sequential(
    "a bare 403 shows on the board with its cause, holds up no other request, and can be retried",
    async () => {
      const [pr, other] = [await open(), await open()];
      const body = { message: "Resource not accessible by personal access token" };
      forges[name].troubles.push({ on: CREATE, reply: { status: 403, body } });
      await pr.push([runOf([flaw("added")])]);
      const failing = await until(async () =>
        (await deliveriesOf(board, pr.slug)).find(({ failures }) => failures > 0),
      );
      expect(failing.detail).toMatch(/403.*Resource not accessible.*permissions of RACEBOARD_GIT..._TOKEN/);
      expect(Date.parse(failing.nextAttemptAt) - Date.parse(failing.updatedAt)).toBeGreaterThanOrEqual(60_000);
      await other.push([runOf([])]);
      await other.comment();

      expect((await board.api("POST", `/projects/${other.slug}/deliveries/${failing.id}/retry`)).status).toBe(404);
      expect((await board.api("POST", `/projects/${pr.slug}/deliveries/${failing.id}/retry`)).status).toBe(202);
      expect((await pr.comment()).body).toContain("added");
      expect(await deliveriesOf(board, pr.slug)).toMatchObject([{ state: "delivered", failures: 0, detail: null }]);
    },
  );

  test.sequential("5,000 findings are counted in one comment that fits", async () => {
    const pr = await open();
    await pr.push([runOf(Array.from({ length: 5000 }, (_, i) => flaw(`kernel_${i}`)))]);
    const { body } = await pr.comment();
    expect(body.length).toBeLessThanOrEqual(65_536);
    expect(body).toMatch(/5,000 new findings[^]*4,950 more on the board/);
    expect(pr.status().description).toBe("5,000 new findings");
  });

  test.sequential("symbols, paths and messages full of Markdown and mentions stay text", async () => {
    const pr = await open();
    const nasty = "@octocat #123 !4 `a` | **b** [c](http://127.0.0.1/c) <img src=x> </details> :smile:\n/close";
    const frames = [{ function: "__k__ @all #7", file: `src/${nasty}.cu`, line: 3 }];
    const site = flaw("k", 3, 1, { stacks: [{ role: "device", label: "Device", frames }] });
    await pr.push([runOf([site], { target: nasty, reasons: [{ code: "timed-out", message: nasty }] })]);
    const { prose, text, html, links, types } = readMarkdown((await pr.comment()).body);
    expect(prose).not.toMatch(/[@#!*<`|/]|:smile:/);
    expect(text.split(nasty.replace("\n", " "))).toHaveLength(5);
    expect(html).toEqual([pr.marker, "<details><summary>Checked (1)</summary>", "</details>"]);
    expect(types.filter((type) => type === "td_open")).toHaveLength(6);
    expect(new Set(links.map((link) => new URL(link!).origin))).toEqual(new Set([board.url, forges[name].origin]));
  });

  test.sequential("writes come a second apart", () => {
    const times = forges[name].heard.filter(({ method }) => method !== "GET").map(({ at }) => at);
    expect(Math.min(...times.slice(1).map((time, i) => time - times[i]))).toBeGreaterThan(990);
  });
});

describe("what the comment follows", () => {
  const open = () => openPull(() => board, forges.github);

  test("shards and tools combine, a missing shard is incomplete, and a re-run replaces its try", async () => {
    const pr = await open();
    const shard = (index: number) => ({ shard: { index, count: 3 } });
    await pr.pushMain([runOf([flaw("old")])]);
    await pr.push([runOf([])], shard(1));
    expect((await pr.comment()).body).toMatch(
      /Raceboard: Incomplete, 2 shards missing[^]*Shards 2, 3 of 3 under memcheck/,
    );
    expect(pr.status().state).toBe("pending");

    await pr.push([runOf([flaw("old")])], shard(2));
    await pr.push([runOf([], CRASHED)], shard(3));
    await pr.push([runOf([], { tool: "racecheck" })]);
    expect((await pr.comment()).body).toMatch(/Incomplete, 1 known, 1 run cut short[^]*under memcheck, racecheck/);
    expect(pr.status().state).toBe("error");

    await pr.push([runOf([])], shard(3));
    expect((await pr.comment()).body).toContain("Raceboard: No new findings, 1 known\n");
    expect(pr.status().state).toBe("success");
  });

  test("a late upload of an earlier commit changes nothing, but a forced push back to it does", async () => {
    const pr = await open();
    const earlier = newCommit();
    await pr.push([runOf([])]);
    await pr.push([runOf([flaw("stale")])], { commit: earlier });
    expect((await pr.comment()).body).toContain("No new findings");
    pr.pull.head = earlier;
    await pr.push([runOf([], { target: "io" })]);
    expect((await pr.comment()).body).toContain("stale");
  });

  test("merges, reviews and the default branch change what gates with no new push, until the request is closed", async () => {
    const pr = await open();
    const [old] = (await pr.pushMain([runOf([flaw("old")])])).findings;
    const [renamed, harmless] = (await pr.push([runOf([flaw("renamed"), flaw("harmless"), flaw("landed")])])).findings;
    const findings = `/projects/${pr.slug}/findings`;
    expect((await pr.comment()).body).toContain("3 new findings, 1 fixed\n");

    await board.api("POST", `${findings}/${old.id}/merge`, { findings: [{ id: renamed.id }] });
    expect((await pr.comment()).body).toContain("2 new findings, 1 known\n");
    await pr.pushMain([runOf([flaw("landed")])]);
    expect((await pr.comment()).body).toContain("1 new finding, 2 known\n");
    await board.api("PATCH", `${findings}/${harmless.id}`, { review: "intended" });
    const last = await pr.comment();
    expect(last.body).toContain("No new findings, 2 known, 1 dismissed\n");
    expect(pr.status().state).toBe("success");

    pr.pull.closed = true;
    await board.api("PATCH", `${findings}/${harmless.id}`, { review: "confirmed" });
    expect(await pr.comment()).toEqual(last);
  });

  test("a suppression turns the status green, and its removal red again", async () => {
    const pr = await open();
    await pr.push([runOf([flaw("noisy")])]);
    await pr.comment();
    const rules = `/projects/${pr.slug}/suppressions`;
    const { body: rule } = await board.api("POST", rules, { function: "noisy", reason: "Reported upstream" });
    expect(sectionOf((await pr.comment()).body, "Dismissed")).toMatch(/noisy.*\(suppressed\)/);
    await board.api("DELETE", `${rules}/${rule.id}`);
    expect(sectionOf((await pr.comment()).body, "New")).toContain("noisy");
    expect(forges.github.statusesOf(pr.pull.head).map(({ state }) => state)).toEqual(["failure", "success", "failure"]);
  });

  test("a comment that is deleted between listing and editing is written anew", async () => {
    const pr = await open();
    const { id } = forges.github.addComment(pr.pull, 7, pr.marker);
    forges.github.troubles.push({ on: EDIT, reply: { status: 404 } });
    await pr.push([runOf([])]);
    await settled(board, pr.slug);
    expect(pr.pull.comments.filter((comment) => comment.id !== id)).toMatchObject([
      { body: expect.stringContaining("No new") },
    ]);
  });

  test("a mistyped repository fails with its cause, and what is owed arrives once it is put right", async () => {
    const pr = await open();
    await board.api("PATCH", `/projects/${pr.slug}`, { repository: "github:acme/slover" });
    await pr.push([runOf([])]);
    expect(await settled(board, pr.slug)).toMatchObject([
      { state: "failed", detail: expect.stringMatching(/404.*slover.*repository/) },
    ]);
    await board.api("PATCH", `/projects/${pr.slug}`, { repository: forges.github.repository });
    expect((await pr.comment()).body).toContain("No new findings");
  });
});
