import { expect, test } from "vitest";
import type { Board } from "@/test/support/board";
import { accessibilityFaults, eventually, panel, sidewaysOverflow, visit, type Session } from "@/test/support/browser";
import { overrun, recording, siteOf, STREAM_RACE, uploadRun } from "../data";

const MARKUP = `<img src=x onerror=alert(1)></script><b id="injected">'&amp;`;

async function importCub(board: Board) {
  return (await board.api("POST", "/projects/cub/logs", recording("memcheck-cub-overrun.log"))).body;
}

export function findingPage(session: Session) {
  test("a race shows its sides next to each other, each with its line marked", async () => {
    const { page } = session;
    await visit(page, (await uploadRun(session.board, "race", STREAM_RACE)).finding);
    const marks = page.locator("mark");
    expect(await marks.allTextContents()).toEqual([
      '13  printf("%d", host[3]);',
      "12  fill<<<1, 64, 0, stream>>>(host);",
    ]);
    const [left, right] = [await marks.first().boundingBox(), await marks.last().boundingBox()];
    expect(right!.x).toBeGreaterThanOrEqual(left!.x + left!.width);
    expect(await panel(page, "The racing accesses").innerText()).toMatch(
      /main thread.*kernel fill, argument 1.*stream 1/s,
    );

    await panel(page, "Allocation").getByRole("button", { name: "halo.cu:11" }).click();
    expect(await panel(page, "Allocation").locator("mark").innerText()).toContain("cudaMallocHost");
  });

  test("the command is copied ready for a shell, also where the clipboard API is missing", async () => {
    const { page } = session;
    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await visit(page, (await uploadRun(session.board, "copy", STREAM_RACE)).finding);
    const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
    await page.getByRole("button", { name: "Copy the command" }).click();
    await eventually(clipboard).toBe("cd build && ./halo --size '64 x 64'");

    await page.evaluate("navigator.clipboard.writeText = undefined");
    await page.getByRole("button", { name: "Copy the raw report" }).click();
    await eventually(clipboard).toBe("WARNING: ThreadSanitizer: data race");
  });

  test("library frames are folded and templates shortened until asked", async () => {
    const { page, board } = session;
    await visit(page, (await importCub(board)).findings[0].url);
    const where = panel(page, "Where it happens");
    expect(await where.innerText()).toMatch(/\d+ library frames\s+CUB/);
    expect(await where.innerText()).not.toContain("ThreadLoad");

    await where.locator("summary").first().click();
    expect(await where.innerText()).not.toContain("CacheLoadModifier");
    await where.getByRole("button", { name: "ThreadLoad" }).first().click();
    expect(await where.innerText()).toContain("CacheLoadModifier)5, const unsigned short *>(T2)");
  });

  test("the errors that follow a fault are listed under it", async () => {
    const { page, board } = session;
    const { body } = await board.api("POST", "/projects/sticky/logs", recording("memcheck-overrun.log"));
    await visit(page, body.findings[0].url);
    expect(await panel(page, "Consequences").innerText()).toContain("cudaErrorLaunchFailure");
    expect(await panel(page, "Nearest allocation").innerText()).toMatch(/512 bytes.*just past its end/s);
    expect(await panel(page, "Sites").innerText()).toMatch(/0xc0\s+16\s+0x[0-9a-f]+/);
  });

  test("a run's link shows the finding as that run saw it", async () => {
    const { page, board } = session;
    const at = (line: number) => ({ sites: [siteOf(overrun([{ function: "moved", file: "a.cu", line }]))] });
    const { finding } = await uploadRun(board, "moved", at(10));
    const { run } = await uploadRun(board, "moved", at(11), "feature");
    await visit(page, finding);
    expect(await panel(page, "Where it happens").innerText()).toContain("a.cu:10");
    await visit(page, run);
    await page.getByRole("link", { name: "in moved" }).click();
    expect(await panel(page, "Where it happens").innerText()).toContain("a.cu:11");
  });

  test("markup in symbols, paths, source, commands and comments stays text", async () => {
    const { page, board } = session;
    const report = overrun([{ function: MARKUP, file: `${MARKUP}.cu`, line: 1 }], { raw: MARKUP, hint: MARKUP });
    const snippets = [{ file: `${MARKUP}.cu`, path: MARKUP, firstLine: 1, lines: [MARKUP] }];
    const given = { target: MARKUP, sites: [siteOf(report)], snippets, command: [MARKUP], notes: [MARKUP] };
    const { finding, run } = await uploadRun(board, "markup", given, MARKUP);
    await visit(page, finding);
    await page.getByRole("textbox", { name: "Comment" }).fill(MARKUP);
    await page.keyboard.press("Control+Enter");
    expect(await panel(page, "Comments").getByRole("listitem").innerText()).toContain(MARKUP);
    expect(await page.locator("mark").innerText()).toContain(MARKUP);

    for (const path of [finding, run, "/p/markup/runs", `/p/markup/findings?target=${encodeURIComponent(MARKUP)}`]) {
      await visit(page, path);
      expect(await page.locator("main").innerText(), path).toMatch(/<img src=x|<b id=/);
      expect(await page.locator("main img, #injected").count()).toBe(0);
    }
  });

  test("a 100 KB symbol and 500 frames fit the window, and all of it can be read", async () => {
    const { page, board } = session;
    const symbol = `huge<${"Nested<int>,".repeat(8500)}End>(int)`;
    const callers = Array.from({ length: 498 }, (_, index) => ({
      function: `caller${index}`,
      file: "deep.cu",
      line: index + 1,
    }));
    const frames = [
      { function: symbol, file: `/${"folder/".repeat(200)}a.cu`, line: 1 },
      { function: "x".repeat(100_000), file: null, line: null },
      ...callers,
    ];
    await visit(page, (await uploadRun(board, "huge", { sites: [siteOf(overrun(frames, { raw: symbol }))] })).finding);
    const where = panel(page, "Where it happens");
    expect((await where.boundingBox())!.height).toBeLessThan(900);

    await where.getByRole("button", { name: "huge" }).click();
    await where.getByText("488 more frames").click();
    expect(await where.innerText()).toContain(symbol);
    await where.getByRole("button", { name: "caller497" }).waitFor();
    for (const width of [1440, 360]) {
      await page.setViewportSize({ width, height: 800 });
      expect(await sidewaysOverflow(page)).toBe(0);
    }
  });

  test.each<[string, (board: Board) => Promise<string> | string]>([
    ["the front page", () => "/"],
    ["a missing page", () => "/nowhere"],
    ["a race", async (board) => (await uploadRun(board, "axe", STREAM_RACE)).finding],
    ["a run", async (board) => (await uploadRun(board, "axe", STREAM_RACE)).run],
    ["a fault in a library", async (board) => (await importCub(board)).findings[0].url],
    ["an incomplete run", async (board) => (await importCub(board)).runs[0].url],
    ["an import", async (board) => `/p/cub/import?runs=${(await importCub(board)).runs[0].id}`],
    ["the findings", (board) => importCub(board).then(() => "/p/cub/findings?status=open")],
    ["the runs", (board) => uploadRun(board, "cub", {}).then(() => "/p/cub/runs")],
  ])("%s passes axe in both themes, and fits a phone", async (_, pathOn) => {
    const { page, board } = session;
    await visit(page, await pathOn(board));
    await page.getByRole("heading", { level: 1 }).waitFor();
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      expect(await accessibilityFaults(page), colorScheme).toEqual([]);
    }
    await page.setViewportSize({ width: 360, height: 800 });
    expect(await sidewaysOverflow(page)).toBe(0);
  });

  test("the theme follows the system until one is chosen, which then comes with the page itself", async () => {
    const { page } = session;
    await visit(page, "/");
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    const dark = await background();
    expect(dark).not.toBe(light);

    await page.getByRole("button", { name: "Light theme" }).click();
    expect(await background()).toBe(light);
    expect(await (await visit(page))?.text()).toContain('data-theme="light"');
    expect(await background()).toBe(light);
    await page.getByRole("button", { name: "System theme" }).click();
    expect(await background()).toBe(dark);
  });
}
