import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { list } from "../app/uploads";
import { type Board, cookieFrom } from "../support/board";
import { launchBrowser, openPage, visit } from "../support/browser";
import { describeWith, WHOLE_BROWSER } from "../support/needs";
import { type Postgres, startPostgres } from "../support/postgres";
import { pageOf } from "../support/stored";
import { type Place, placeOf } from "./board/databases";
import { logOf, requestOf, runWith } from "./board/logs";
import { timedLoads } from "./board/page-loads";
import { FILTERS, IN_ALL, LISTS, PAGES, type Requests, SEARCHES } from "./board/requests";
import { FINDINGS, seed, SLUG } from "./board/seed";
import { ask, expectWithin, millisecondsOf, round, timeInTurns } from "./board/timing";

/** On PostgreSQL, in milliseconds at p95. */
const BOUNDS = { list: 100, search: 500, page: 500, upload: 500 };
const DATABASES = [
  { name: "PostgreSQL", slack: 1 },
  { name: "the embedded database", slack: 3 },
];
const IMPORTED = 10_000;

describeWith(["PostgreSQL", "Chromium"], "100,000 findings and a million sightings", () => {
  let postgres: Postgres;
  let seeded: { place: Place; totals: number[] }[] = [];

  async function seedAt(place: Place) {
    const counts = Object.values(FILTERS).map((where) => `(SELECT count(*)::int FROM findings WHERE ${where})`);
    return place.withSql(async (pool) => {
      expect((await seed(pool)).sightings).toBeGreaterThanOrEqual(10 * FINDINGS);
      return { place, totals: (await pool.query(`SELECT ARRAY[${counts.join()}] AS totals`)).rows[0].totals };
    });
  }

  beforeAll(async () => {
    postgres = await startPostgres();
    const places = [placeOf({ DATABASE_URL: await postgres.createDatabase() }), placeOf({})];
    seeded = await Promise.all(places.map(seedAt));
  });
  afterAll(async () => {
    for (const { place } of seeded) place.remove();
    await postgres?.stop();
  });

  describe.each(DATABASES.map((each, index) => ({ ...each, index })))("on $name", ({ slack, index }) => {
    let board: Board;
    let cookie: string;
    beforeAll(async () => {
      board = await seeded[index].place.serve();
      cookie = await cookieFrom(board.signInUrl);
    });
    afterAll(() => board?.stop());

    const timeApi = (requests: Requests, samples: number) => timeInTurns(requests, samples, (path) => ask(board, path));

    test("every total is exact", async () => {
      const pages = await Promise.all(Object.keys(FILTERS).map((filter) => list(board, SLUG, filter)));
      expect(pages.map(({ total }) => total)).toEqual(seeded[index].totals);
      expect(Math.min(...seeded[index].totals)).toBeGreaterThan(0);
    });

    test("a search with very many matches gives the right page", async () => {
      const page = "sort=title&offset=20000";
      expect(await list(board, SLUG, `${page}&q=${IN_ALL}`)).toEqual(await list(board, SLUG, page));
      const { items } = await list(board, SLUG, "offset=20000&q=stencil");
      expect(items.map(({ title }) => title)).toEqual(Array(100).fill(expect.stringContaining("stencil")));
    });

    test("lists and findings", async () =>
      expectWithin(BOUNDS.list * slack, await timeApi(LISTS, slack > 1 ? 20 : 40)));

    test("searches", async () => expectWithin(BOUNDS.search * slack, await timeApi(SEARCHES, 20)));

    test("the HTML of pages", async () => {
      expectWithin(BOUNDS.page * slack, await timeInTurns(PAGES, 20, (path) => pageOf(board, path, cookie)));
    });

    test("pages in a browser, until they are usable", async () => {
      const browser = await launchBrowser(WHOLE_BROWSER);
      onTestFinished(() => browser.close());
      const { page } = await openPage(browser, board.url);
      const [name, value] = cookie.split("=");
      await page.context().addCookies([{ name, value, url: board.url }]);
      const load = await timedLoads(page);
      const times: Record<string, number[]> = {};
      for (const [name, path] of Object.entries(PAGES)) {
        await visit(page, path(0));
        times[name] = [];
        for (let n = 1; n <= 3; n++) times[name].push(await load(path(n)));
      }
      expectWithin(BOUNDS.page * slack, times, "median");
    });

    test("an upload, and the list after it", async () => {
      const [uploads, lists] = [[], []] as number[][];
      for (let n = 0; n < 20; n++) {
        // It no longer shows the hundred or so findings that its target had open, so each of those is judged.
        const machine = { gpu: "NVIDIA H100", toolkit: "13.0" };
        const request = requestOf(SLUG, [await runWith(`usual${n}_`, 20, { target: `test-${40 + 4 * n}`, machine })]);
        uploads.push(await millisecondsOf(() => ask(board, ...request)));
        lists.push(await millisecondsOf(() => list(board, SLUG)));
      }
      expectWithin(BOUNDS.upload * slack, { upload: uploads });
      expectWithin(BOUNDS.list * slack, { list: lists });
    });

    test("an import shows not at all until it shows whole", async () => {
      const before = (await list(board, SLUG)).total;
      const body = Buffer.concat([...logOf("imported", IMPORTED, 50_000)]);
      const [totals, lists] = [new Set<number>([before]), [] as number[]];
      let importing = true;
      const imported = millisecondsOf(() => ask(board, `/projects/${SLUG}/logs`, { method: "POST", body }));
      imported.finally(() => (importing = false)).catch(() => {});
      while (importing) {
        lists.push(await millisecondsOf(async () => totals.add((await list(board, SLUG)).total)));
        await sleep(50);
      }
      const importMs = round(await imported, 0);
      expect([...totals.add((await list(board, SLUG)).total)]).toEqual([before, before + IMPORTED]);
      // The embedded database is one session, so a list waits there for the import's transaction.
      if (slack === 1) expectWithin(BOUNDS.page, { "a list meanwhile": lists });
      expectWithin(IMPORTED * slack, { "the import": [importMs] }, "worst");
    });
  });
});
