import { beforeAll, expect, it } from "vitest";
import { pageOf } from "../../support/stored";
import { fault, flaw, list, newSlug, runOf, send, uploadOf } from "../uploads";
import { board, cookie } from "./board";

beforeAll(async () => {
  // With one project, the front page would lead straight to it.
  await board.api("POST", "/projects", { slug: "empty" });
});

const htmlOf = async (path: string) =>
  (await pageOf(board, path, cookie)).replace(/<script.*?<\/script>|<!-- -->/gs, "");
const textOf = (html: string) => html.replace(/<[^>]*>/g, " ").replace(/\s+/g, " ");
const numberIn = (html: string, pattern: RegExp) => Number(pattern.exec(textOf(html))?.[1]);

/** Every place that gives the number of findings of a project with one run. */
async function countsOf(slug: string, runId: string) {
  const [front, runs, run, imported] = await Promise.all(
    ["/", `/p/${slug}/runs`, `/p/${slug}/runs/${runId}`, `/p/${slug}/import?runs=${runId}`].map(htmlOf),
  );
  return {
    list: (await list(board, slug)).total,
    front: numberIn(front, new RegExp(`${slug} (\\d+)`)),
    runs: numberIn(runs, /(\d+) finding/),
    run: numberIn(run, /(\d+) finding/),
    rows: run.match(/href="[^"]*\?run=\d+"/g)?.length,
    imported: numberIn(imported, /(\d+) findings?, /),
    importedAsNew: numberIn(imported, /findings?, (\d+) new/),
  };
}

it("gives one number of findings everywhere, through a merge, its end and a split", async () => {
  const slug = newSlug();
  const sites = [fault("fill"), fault("drain"), fault("scan<int>"), fault("scan<float>")];
  const { runs, findings } = await send(board, uploadOf(slug, [runOf(sites)]));
  const [fill, drain, scan] = ["fill", "drain", "scan"].map((name) =>
    findings.find(({ title }) => title.includes(name))!,
  );
  const change = async (path: string, body?: unknown) =>
    expect(await board.api("POST", `/projects/${slug}/findings/${path}`, body)).toMatchObject({
      status: expect.toBeOneOf([200, 201]),
    });
  const expectEverywhere = async (count: number) =>
    expect(Object.entries(await countsOf(slug, runs[0].id)).filter(([, shown]) => shown !== count)).toEqual([]);

  await expectEverywhere(3);
  await change(`${fill.id}/merge`, { findings: [{ id: drain.id }] });
  await expectEverywhere(2);
  await change(`${drain.id}/unmerge`);
  await expectEverywhere(3);
  await change(`${scan.id}/split`, { by: "function", value: "scan<float>(int*)" });
  await expectEverywhere(4);
});

it("does not call a finding new once it is merged with an older one", async () => {
  const slug = newSlug();
  const [old] = (await send(board, uploadOf(slug, [runOf([fault("fill")])]))).findings;
  const { runs, findings } = await send(board, uploadOf(slug, [runOf([fault("drain")], { target: "other" })]));
  const imported = async () => textOf(await htmlOf(`/p/${slug}/import?runs=${runs[0].id}`));
  expect(await imported()).toContain("1 finding, 1 new");
  await board.api("POST", `/projects/${slug}/findings/${findings[0].id}/merge`, { findings: [{ id: old.id }] });
  expect(await imported()).toContain("1 finding, 0 new");
});

const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();
const on = (days: number, counts: string) => `${daysAgo(days).slice(0, 10)}: ${counts}`;

/** A project, and the way to send it a run of so many days ago that saw these bugs. */
function newHistory() {
  const slug = newSlug();
  const ran = (days: number, bugs: string[], more = {}) => {
    const run = runOf(
      bugs.map((name) => flaw(name)),
      { startedAt: daysAgo(days) },
    );
    return send(board, uploadOf(slug, [run], { commit: `c${days}`, committedAt: daysAgo(days), ...more }));
  };
  return { slug, ran };
}

/** The days on which something changed, and each total with the bugs in the list that it links to. */
async function overviewOf(slug: string) {
  const html = await htmlOf(`/p/${slug}/overview`);
  const totals: Record<string, string[]> = {};
  for (const [, href, label] of html.matchAll(/<a [^>]*href="([^"]*\/findings\?[^"]*)"[^>]*>(.*?)<\/a>/g)) {
    const listed = textOf(await htmlOf(href.replaceAll("&amp;", "&")));
    totals[textOf(label).trim()] = [...new Set(listed.match(/\bbug_\w+/g))].sort();
  }
  return { days: html.match(/(?<=<title>)[\d-]+: \d+ open, (?!0 new, 0 fixed)[^<]*/g), totals };
}

it("links each total of the overview to a list of as many findings", async () => {
  const { slug, ran } = newHistory();
  await ran(50, ["bug_old", "bug_gone_early", "bug_gone", "bug_back"]);
  await ran(40, ["bug_old", "bug_gone", "bug_back"]);
  await ran(9, ["bug_old", "bug_new"]);
  await ran(7, ["bug_old", "bug_new", "bug_forked"], { pr: 1, branch: "feature" });
  const { findings } = await ran(3, ["bug_old", "bug_new", "bug_back"]);
  expect(await overviewOf(slug)).toEqual({
    days: [on(9, "2 open, 1 new, 2 fixed"), on(3, "3 open, 1 new, 0 fixed")],
    totals: {
      "3 open": ["bug_back", "bug_new", "bug_old"],
      "2 new or back": ["bug_back", "bug_new"],
      "1 fixed": ["bug_gone"],
    },
  });

  const [old, fresh] = ["bug_old", "bug_new"].map((name) => findings.find(({ title }) => title.includes(name))!);
  await board.api("POST", `/projects/${slug}/findings/${old.id}/merge`, { findings: [{ id: fresh.id }] });
  expect(await overviewOf(slug)).toEqual({
    days: [on(9, "1 open, 0 new, 2 fixed"), on(3, "2 open, 1 new, 0 fixed")],
    totals: { "2 open": ["bug_back", "bug_old"], "1 new or back": ["bug_back"], "1 fixed": ["bug_gone"] },
  });
});

it.each([
  ["a merge", "c2"],
  ["a fast-forward", "c8"],
])("dates a finding by the default branch, which took its pull request by %s", async (_, commit) => {
  const { slug, ran } = newHistory();
  await ran(10, []);
  await ran(8, ["bug_proposed"], { pr: 1, branch: "feature" });
  expect((await overviewOf(slug)).days).toBeNull();
  await ran(2, ["bug_proposed"], { commit, committedAt: daysAgo(Number(commit.slice(1))) });
  expect((await overviewOf(slug)).days).toEqual([on(2, "1 open, 1 new, 0 fixed")]);
});

it("refuses a day that is none in the API, and ignores it in a link", async () => {
  const { slug, ran } = newHistory();
  await ran(1, ["bug_any"]);
  for (const query of ["openedSince=yesterday", "fixedSince=2026-02-30", "fixedSince=0000-01-01"]) {
    const { status, body } = await board.api("GET", `/projects/${slug}/findings?${query}`);
    expect([status, body.error.message]).toEqual([400, expect.stringContaining(query.split("=")[0])]);
    expect(await htmlOf(`/p/${slug}/findings?${query}`)).toContain("bug_any");
  }
});
