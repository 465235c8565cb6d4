import { afterAll, beforeAll, expect, it } from "vitest";
import { type Board, cookieFrom, startBoard } from "../../support/board";
import { pageOf } from "../../support/stored";
import { fault, list, newSlug, runOf, send, uploadOf } from "../uploads";

let board: Board;
let cookie: string;
beforeAll(async () => {
  board = await startBoard();
  cookie = await cookieFrom(board.signInUrl);
  // With one project, the front page would lead straight to it.
  await board.api("POST", "/projects", { slug: "empty" });
});
afterAll(() => board?.stop());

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
