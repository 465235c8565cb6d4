import { expect, test } from "vitest";
import { EMPTY_SHARD } from "@/core/schema/upload";
import { fault, flaw, newSlug, runOf, send, uploadOf } from "@/test/app/uploads";
import {
  accessibilityFaults,
  eventually,
  panel,
  rowTitles,
  sidewaysOverflow,
  visit,
  type Session,
} from "@/test/support/browser";

const CRASHED = { reasons: [{ code: "crashed" as const, message: "It crashed." }] };

export function overview(session: Session) {
  const rows = async (table: string) => {
    const found = await session.page.getByRole("table", { name: table }).locator("tbody tr").all();
    return Promise.all(found.map((row) => row.getByRole("cell").allInnerTexts()));
  };

  /** Between two commits one bug stays, one goes, one comes, and one's target crashes. */
  async function twoCommits() {
    const slug = newSlug();
    const before = [runOf([flaw("stays"), flaw("goes")]), runOf([flaw("hidden")], { target: "mesh" })];
    const after = [
      runOf([flaw("stays"), flaw("comes")]),
      runOf([], { target: "mesh", ...CRASHED }),
      runOf([], { target: "io", tool: "racecheck", ...CRASHED }),
    ];
    await send(session.board, uploadOf(slug, before, { commit: "aaaa1111aaaa1111" }));
    const { runs } = await send(session.board, uploadOf(slug, after, { commit: "bbbb2222bbbb2222" }));
    return { slug, runs };
  }

  test("a comparison calls a finding gone only where it was looked for", async () => {
    const { page } = session;
    const { slug, runs } = await twoCommits();
    const changes = async () =>
      (await rows("Comparison")).map(([title, change]) => `${title.split(" ").pop()}: ${change}`);
    await visit(page, `/p/${slug}/compare`);
    expect(await changes()).toEqual(["comes: New", "hidden: Not checked after", "goes: Gone", "stays: In both"]);
    expect(await accessibilityFaults(page)).toEqual([]);

    await page.getByLabel("Before").fill(`#${runs[1].id}`);
    await page.getByLabel("After").fill("main");
    await page.getByRole("button", { name: "Compare" }).click();
    await eventually(changes).toEqual(["stays: Not checked before", "comes: Not checked before"]);

    await visit(page, `/p/${slug}/compare?before=nowhere&after=main`);
    await page.getByText("No run has the commit or branch nowhere").waitFor();
  });

  test("a comparison is not misled by a fork's main, or by a leak that was merged into another kind", async () => {
    const { board, page } = session;
    const slug = newSlug();
    const leaky = runOf([fault("stays"), fault("leaks", 10, 1, { kind: "leak" })], {
      settings: { "leak-check": "full" },
    });
    const { findings } = await send(board, uploadOf(slug, [leaky]));
    await board.api("POST", `/projects/${slug}/findings/${findings[0].id}/merge`, { findings: [findings[1]] });
    await send(board, uploadOf(slug, [runOf([])], { commit: "c2" }));
    await send(board, uploadOf(slug, [runOf([fault("forked")])], { commit: "c3", pr: 1 }));
    await visit(page, `/p/${slug}/compare?before=c1&after=main`);
    expect((await rows("Comparison")).map(([, change]) => change)).toEqual(["Not checked after"]);
  });

  test("the overview counts open, new and fixed, and shows what each tool last completed", async () => {
    const { page } = session;
    await visit(page, `/p/${(await twoCommits()).slug}/overview`);
    expect(await panel(page, "Trend").innerText()).toMatch(/3 open\s+4 new or back\s+1 fixed/);
    expect(await rows("Coverage")).toEqual([
      ["io", "Never run", "Incomplete"],
      ["mesh", expect.stringMatching(/^Incomplete\s+Last whole /), "Never run"],
      ["solver", expect.stringMatching(/^2 findings, [^\n]*$/), "Never run"],
    ]);
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.setViewportSize({ width: 360, height: 700 });
    expect(await sidewaysOverflow(page)).toBe(0);
  });

  test("a shard that had nothing to run is no target of the coverage", async () => {
    const slug = newSlug();
    await send(session.board, uploadOf(slug, [runOf([]), runOf([], { target: EMPTY_SHARD, tool: "racecheck" })]));
    await visit(session.page, `/p/${slug}/overview`);
    expect(await rows("Coverage")).toEqual([["solver", expect.any(String)]]);
  });

  test("a new finding appears in the open list without a reload", async () => {
    const slug = newSlug();
    await send(session.board, uploadOf(slug, [runOf([fault("first")])]));
    await visit(session.page, `/p/${slug}/findings`);
    await send(session.board, uploadOf(slug, [runOf([fault("second")], { target: "mesh" })]));
    await eventually(() => rowTitles(session.page, "Findings")).toHaveLength(2);
  });

  test("races are drawn: streams as a timeline, threads as they met", async () => {
    const streams = fault("copy", 10, 1, {
      kind: "host-race",
      accesses: [
        { direction: "read", actor: "main thread" },
        { direction: "write", stream: "stream 2", operation: "cudaMemcpyAsync" },
      ],
      overlap: { address: "0x100", size: 64 },
    });
    const threads = fault("sum", 20, 1, {
      kind: "kernel-race",
      accesses: [
        { direction: "write", block: [1, 0, 0], thread: [3, 0, 0], lane: 3, address: "0x40", size: 4 },
        { direction: "read", block: [0, 0, 0], thread: [33, 0, 0], lane: 1, address: "0x42", size: 4 },
      ],
    });
    const { findings } = await send(session.board, uploadOf(newSlug(), [runOf([streams, threads])]));
    const drawings = [
      "Work on main thread may start while work on stream 2 still uses the same 64 bytes",
      "block (1,0,0), thread (3,0,0), lane 3 and block (0,0,0), thread (33,0,0), lane 1 met on 0x40",
    ];
    for (const [index, name] of drawings.entries()) {
      await visit(session.page, findings[index].url);
      expect(await session.page.getByRole("img", { name }).count()).toBe(1);
    }
  });
}
