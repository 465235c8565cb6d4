import { beforeEach, describe, expect, it } from "vitest";
import { frame, leak, overrun, wholeFile } from "../../core/identity/reports";
import { list, newSlug, runOf, send, uploadOf } from "../uploads";
import { board } from "./board";

let slug: string;
let commits = 0;
beforeEach(() => void (slug = newSlug()));

/** At a commit of its own, unless `where` names one. */
async function see(reports, { snippets = [], target = "solver", ...where } = {}) {
  const sites = reports.map((report) => ({ report, count: 1, consequences: [] }));
  const upload = uploadOf(slug, [runOf(sites, { snippets, target })], { commit: `c${++commits}`, ...where });
  return (await send(board, upload)).findings;
}
const edit = (id, change) => board.api("PATCH", `/projects/${slug}/findings/${id}`, change);
const findings = async () => (await list(board, slug, "sort=id")).items;
const PULL = { branch: "topic", pr: 1 };

function kernel(file, name, { copies = undefined, ...where } = {}) {
  const lines = [`__global__ void ${name}(int* p, int n) {`, "  int i = threadIdx.x;", "  p[n + i] = 1;", "}"];
  return see([overrun([`${name} ${file}:3`])], { snippets: [wholeFile(file, lines, { copies })], ...where });
}

it("keeps a finding and its review through a rename of its file, its folder and its function", async () => {
  const [{ id }] = await kernel("a.cu", "solve");
  await edit(id, { review: "confirmed" });
  await kernel("b.cu", "solve");
  await kernel("src/b.cu", "solve");
  await kernel("src/b.cu", "relax");
  const title = expect.stringContaining("relax");
  expect(await findings()).toMatchObject([{ id, title, status: "open", review: "confirmed", runCount: 4 }]);
});

it("knows a finding under both names while its rename is in a pull request", async () => {
  const [{ id }] = await kernel("a.cu", "solve");
  await kernel("a.cu", "solve", { target: "other" });
  for (const target of ["solver", "other"]) {
    expect(await kernel("b.cu", "relax", { ...PULL, commit: "p", target })).toMatchObject([{ id, gates: false }]);
  }
  expect(await kernel("a.cu", "solve")).toMatchObject([{ id }]);
});

it.each([
  ["the checkout has the line twice", { copies: { 3: 2 } }],
  ["another test sees it", { target: "other" }],
  ["the commit has the old name too", { commit: "first" }],
])("takes the same lines under another name for a copy when %s", async (_, where) => {
  await kernel("a.cu", "solve", { commit: "first" });
  expect(await kernel("b.cu", "relax", { ...PULL, ...where })).toMatchObject([{ isNew: true, gates: true }]);
});

it("follows a finding through a rename with what was split off it", async () => {
  const [{ id }] = await kernel("a.cu", "solve");
  await kernel("a.cu", "solve", { target: "other" });
  const split = await board.api("POST", `/projects/${slug}/findings/${id}/split`, { by: "target", value: "other" });
  expect(await kernel("b.cu", "relax", { target: "other", commit: "new" })).toMatchObject([{ id: split.body.id }]);
  expect(await kernel("b.cu", "relax", { commit: "new" })).toMatchObject([{ id }]);
});

it("gates on a new caller of a helper whose leak is known", async () => {
  const through = (caller) => leak("device_alloc alloc.cu:2", caller);
  await see([through("init init.cu:2")]);
  const seen = await see([through("init init.cu:2"), through("step step.cu:2")], PULL);
  expect(seen.map(({ gates }) => gates)).toEqual([false, true]);
});

describe("a second caller that release 1c7bd16 only counted", () => {
  async function leaks(callers: Record<string, number>, run, { raw = "Leaked at 0x1", ...where } = {}) {
    const sites = Object.entries(callers).map(([name, count]) => {
      const report = { ...leak("device_alloc alloc.cu:2", `${name} app.cu:${name.length}`), raw };
      return { report, count, consequences: [] };
    });
    return (await send(board, uploadOf(slug, [runOf(sites, run)], where))).findings;
  }
  const released = (where = {}) => leaks({ init: 3 }, {}, where);
  const today = (where = {}, solve = 2) => leaks({ solve, init: 1 }, { named: true }, where);
  const RERUN = { raw: "Leaked at 0x2" };

  it.each([
    ["commit", {}, RERUN],
    ["pull request", PULL, RERUN],
    ["log, with no commit,", { commit: null }, {}],
  ])("adds no finding when the same %s comes again, nor afterwards", async (_, where, how) => {
    const [{ id }] = await released(where);
    await edit(id, { review: "intended" });
    const same = [{ id, count: 3, isNew: false, gates: false }];
    expect([await today({ ...where, ...how }), await today({ ...PULL, commit: "later" })]).toMatchObject([same, same]);
    expect(await findings()).toMatchObject([{ id, count: 9, runCount: 3, review: "intended" }]);
  });

  it.each([
    ["at another commit", {}, { commit: "c2" }, 2],
    ["in another log with no commit", { commit: null }, { commit: null, ...RERUN }, 2],
    ["in a pull request, whose merge is other code", {}, PULL, 2],
    ["with more reports than were counted", {}, {}, 3],
  ])("is new %s", async (_, then, where, count) => {
    await released(then);
    expect(await today(where, count)).toMatchObject([{ isNew: true, gates: true }, { isNew: false }]);
  });
});

it("lends a fixed finding's dismissal to no other line, however near", async () => {
  const at = (line) => [overrun([`solve k.cu:${line}`])];
  const [{ id }] = await see(at(10));
  await edit(id, { review: "false-positive" });
  await see([]);
  expect(await see(at(10), PULL)).toMatchObject([{ id, gates: false }]);
  for (const line of [480, 12]) expect(await see(at(line), PULL)).toMatchObject([{ isNew: true, gates: true }]);
});

it("takes a pasted log and a run whose checkout calls the kernel a library's for one finding", async () => {
  const launched = (owner?) => [overrun([frame("generic /sdk/k.cuh:9", { owner })], ["blend /repo/a.cu:7"])];
  const [{ id }] = await see(launched());
  expect(await see(launched("library"))).toMatchObject([{ id, location: { line: 7 } }]);
  expect(await see(launched())).toMatchObject([{ id }]);
});

it("follows 600 bugs of one function through an edit", async () => {
  const from = (first) => Array.from({ length: 600 }, (_, i) => overrun([`solve k.cu:${first + 2 * i}`]));
  const ids = (await see(from(10))).map(({ id }) => id);
  expect((await see(from(14))).map(({ id }) => id)).toEqual(ids);
});
