import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { list } from "../app/uploads";
import type { Board } from "../support/board";
import { launchBrowser, openPage, visit } from "../support/browser";
import { describeOnEachDatabase } from "../support/postgres";
import { type Place, placeOf } from "./board/databases";
import { logOf, requestOf, runWith } from "./board/logs";
import { type Load, timedLoads } from "./board/page-loads";
import { FILTERS, PAGES, REQUESTS } from "./board/requests";
import { seed, shapeOf, SLUG } from "./board/seed";
import { ask, millisecondsOf, percentile, round } from "./board/timing";

const FINDINGS = 100_000;
// Enough that p95 is not set by the one or two slowest.
const SAMPLES = 300;
const LOADS = 60;

describeOnEachDatabase("100,000 findings and a million sightings", (newDatabase) => {
  const projects: { findings: number; place: Place; board: Board; totals: number[] }[] = [];
  const large = () => projects[1].board;

  beforeAll(async () => {
    for (const findings of [FINDINGS / 10, FINDINGS]) {
      const place = placeOf(await newDatabase());
      const counts = Object.values(FILTERS).map((where) => `(SELECT count(*)::int FROM findings WHERE ${where})`);
      const totals = await place.withSql(async (pool) => {
        const size = await seed(pool, shapeOf(findings));
        console.table([{ findings, ...size }]);
        expect(size.sightings).toBeGreaterThanOrEqual(10 * findings);
        return (await pool.query(`SELECT ARRAY[${counts.join()}] AS totals`)).rows[0].totals;
      });
      projects.push({ findings, place, totals, board: await place.serve() });
    }
    console.table([{ "first list after a start, ms": round(await millisecondsOf(() => list(large(), SLUG))) }]);
  });
  afterAll(async () => {
    for (const { board, place } of projects) await board.stop().then(place.remove);
  });

  async function signedInPage() {
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const { page } = await openPage(browser, large().url);
    await visit(page, large().signInUrl);
    return page;
  }

  test("every total is exact", async () => {
    for (const { board, totals } of projects) {
      const pages = await Promise.all(Object.keys(FILTERS).map((filter) => list(board, SLUG, filter)));
      expect(pages.map(({ total }) => total)).toEqual(totals);
    }
  });

  test("requests take under 100 ms at p95, and at most twice their time at a tenth of the size", async () => {
    const kinds = Object.entries(REQUESTS).map(([name, path]) => ({ name, path, times: [[], []] as number[][] }));
    // Kinds and sizes take turns, so that whatever else the machine does falls on all alike.
    for (let n = 0; n < SAMPLES; n++) {
      for (const { path, times } of kinds) {
        for (const [size, { board, findings }] of projects.entries()) {
          times[size].push(await millisecondsOf(() => ask(board, path(n, findings))));
        }
      }
    }
    const table = kinds.map(({ name, times }) => {
      const [tenth, p95] = times.map((each) => percentile(each, 0.95));
      const [median, worst] = [0.5, 1].map((share) => round(percentile(times[1], share)));
      return { name, median, p95: round(p95), worst, "p95 at a tenth": round(tenth), ratio: round(p95 / tenth, 2) };
    });
    console.table(table);
    expect(table.filter(({ p95, ratio }) => p95 >= 100 || ratio > 2)).toEqual([]);
  });

  test("pages are usable within half a second", async () => {
    const page = await signedInPage();
    const load = await timedLoads(page);
    const kinds = Object.entries(PAGES).map(([name, path]) => ({ name, path, loads: [] as Load[] }));
    for (let n = 0; n <= LOADS; n++) for (const { path, loads } of kinds) loads.push(await load(path(n, FINDINGS)));
    // The first visit also loads the page's code, into the server and into the browser.
    const table = kinds.map(({ name, loads: [first, ...later] }) => {
      const at = (stage: keyof Load, share: number) =>
        Math.round(
          percentile(
            later.map((each) => each[stage]),
            share,
          ),
        );
      const [html, painted, median, p95] = [at("html", 0.5), at("painted", 0.5), at("usable", 0.5), at("usable", 0.95)];
      return { name, first: Math.round(first.usable), html, painted, median, p95 };
    });
    console.table(table);
    expect(table.filter(({ p95 }) => p95 >= 500)).toEqual([]);
  });

  test("an upload, and the list after it, take under half a second", async () => {
    const [uploads, lists] = [[], []] as number[][];
    for (let n = 0; n < 20; n++) {
      // It no longer shows the hundred or so findings that its target had open, so each of those is judged and fixed.
      const machine = { gpu: "NVIDIA H100", toolkit: "13.0" };
      const request = requestOf(SLUG, [await runWith(`usual${n}_`, 20, { target: `test-${40 + 4 * n}`, machine })]);
      uploads.push(await millisecondsOf(() => ask(large(), ...request)));
      lists.push(await millisecondsOf(() => list(large(), SLUG)));
    }
    const rowOf = (times: number[]) => ({ median: round(percentile(times, 0.5)), p95: round(percentile(times, 0.95)) });
    console.table({ upload: rowOf(uploads), list: rowOf(lists) });
    expect(Math.max(rowOf(uploads).p95, rowOf(lists).p95)).toBeLessThan(500);
  });

  test("the board answers during an import, and shows none of it until it shows all", async () => {
    const page = await signedInPage();
    const before = (await list(large(), SLUG)).total;
    const body = Buffer.concat([...logOf("imported", 20_000, 300_000)]);
    const times = { list: [], "a page's HTML": [] } as Record<string, number[]>;
    const pages = Object.values(PAGES);
    const totals = new Set<number>();
    let importing = true;
    const imported = millisecondsOf(() => ask(large(), `/projects/${SLUG}/logs`, { method: "POST", body }));
    imported.finally(() => (importing = false)).catch(() => {});
    for (let n = 0; importing; n++) {
      times.list.push(await millisecondsOf(async () => totals.add((await list(large(), SLUG)).total)));
      const load = async () => expect((await page.request.get(pages[n % pages.length](n, FINDINGS))).ok()).toBe(true);
      times["a page's HTML"].push(await millisecondsOf(load));
      await sleep(50);
    }
    const table = Object.entries(times).map(([name, each]) => {
      const [median, p95, worst] = [0.5, 0.95, 1].map((share) => Math.round(percentile(each, share)));
      return { name, requests: each.length, median, p95, worst };
    });
    console.table([{ MB: Math.round(body.length / 1e6), seconds: round((await imported) / 1000) }]);
    console.table(table);
    expect([...totals.add((await list(large(), SLUG)).total)]).toEqual([before, before + 20_000]);
    // A request that waits for the import's whole transaction is a single sample, which p95 would hide.
    expect(table.filter(({ p95, worst }) => p95 >= 500 || worst >= 2000)).toEqual([]);
  });
});
