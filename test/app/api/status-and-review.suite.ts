import fc from "fast-check";
import { beforeEach, describe, expect, it } from "vitest";
import type { Site } from "@/core/schema/report";
import type { Run, Upload } from "@/core/schema/upload";
import { flaw, list, newSlug, runOf, send, uploadOf } from "../uploads";
import { board } from "./board";

const BUG = [flaw("fill")];
const at = (n: number) => ({ commit: `c${n}`, committedAt: new Date(Date.UTC(2020, 0, n)).toISOString() });

let slug: string;
beforeEach(() => void (slug = newSlug()));

const see = async (sites: Site[], where: Partial<Upload> = {}, run: Partial<Run> = {}) =>
  (await send(board, uploadOf(slug, [runOf(sites, run)], where))).findings;
const findings = async (query = "") => (await list(board, slug, `sort=id&${query}`)).items;
const statuses = async () => (await findings()).map(({ status }) => status);
const call = (method: string, path: string, body?: unknown) => board.api(method, `/projects/${slug}${path}`, body);
const read = async (path: string) => (await call("GET", path)).body;
const events = async (id: string) => (await read(`/findings/${id}/history`)).items.map(({ type }) => type).reverse();
const undo = ({ body }) => call("POST", `/actions/${body.actionId}/undo`);

describe("status", () => {
  it("goes from open to fixed to regressed, and the regression gates", async () => {
    await see([], at(1));
    const [{ id }] = await see(BUG, at(2));
    await see([], at(3), { reasons: [{ code: "crashed", message: "It crashed." }] });
    await see([], { ...at(4), branch: "feature" });
    await see([], { ...at(4), pr: 7 });
    await see([], { ...at(4), dirty: true });
    await see([], at(4), { filtered: true });
    await see([], at(1));
    expect(await statuses()).toEqual(["open"]);
    await see([], at(5));
    expect(await read(`/findings/${id}/evidence`)).toMatchObject({
      ...{ lastGood: { commit: "c1" }, firstBad: { commit: "c2" }, fixedIn: { commit: "c5" } },
      lanes: [{ target: "solver", hits: 1, misses: 0, clean: 1, needed: 1 }],
    });
    expect(await see(BUG, at(2))).toMatchObject([{ id, status: "fixed" }]);
    expect(await see(BUG, { ...at(6), pr: 8 })).toMatchObject([{ id, status: "fixed", gates: true }]);
    expect(await see(BUG, at(6))).toMatchObject([{ id, status: "regressed", gates: true }]);
    expect(await see(BUG, { ...at(7), pr: 9 })).toMatchObject([{ status: "regressed", gates: false }]);
    expect(await events(id)).toEqual(["new", "fixed", "regressed"]);
  });

  it("orders undated commits as it first saw them, until it learns their time", async () => {
    await see([], { commit: "c3" }, { target: "other" });
    await see(BUG, { commit: "c2" });
    await see([], { commit: "c3" });
    expect(await statuses()).toEqual(["open"]);
    await see([], at(2), { target: "other" });
    expect(await statuses()).toEqual(["fixed"]);
  });

  it("follows uploads that name no commit by their time", async () => {
    await see(BUG, { commit: null }, { startedAt: at(2).committedAt });
    await see([], { commit: null }, { startedAt: at(1).committedAt });
    expect(await statuses()).toEqual(["open"]);
    await see([], { commit: null });
    expect(await statuses()).toEqual(["fixed"]);
  });

  it("comes out the same in any order of the uploads", async () => {
    const saw = { fixed: [0, 1, 2, 3], regressed: [0, 4, 5], flaky: [2], open: [2, 3, 4, 5] };
    const commits = [1, 2, 3, 3, 4, 5];
    for (const order of fc.sample(fc.shuffledSubarray([0, 1, 2, 3, 4, 5], { minLength: 6 }), {
      seed: 5,
      numRuns: 6,
    })) {
      slug = newSlug();
      for (const n of order) {
        await see(
          Object.entries(saw).flatMap(([name, runs]) => (runs.includes(n) ? flaw(name) : [])),
          at(commits[n]),
        );
      }
      const byName = Object.fromEntries((await findings()).map(({ symbol, status }) => [symbol.split("(")[0], status]));
      expect(byName, order.join()).toEqual({ fixed: "fixed", regressed: "regressed", flaky: "open", open: "open" });
    }
  });

  it("shows a toolchain's bug in the GPU and toolkit table", async () => {
    await see([], at(1), { machine: { gpu: "A100", toolkit: "12.2" } });
    const [{ id }] = await see(BUG, at(2), { machine: { gpu: "H100", toolkit: "12.2" } });
    await see([], at(2), { machine: { gpu: "A100", toolkit: "12.10" } });
    await see([], at(2), { machine: { gpu: "H100", toolkit: "12.10" }, filtered: true });
    const { cells } = (await read(`/findings/${id}/evidence`)).matrix;
    expect(cells.map((cell) => Object.values(cell).join(" "))).toEqual([
      "A100 12.2 0 0",
      "A100 12.10 0 1",
      "H100 12.2 1 0",
      "H100 12.10 0 0",
    ]);
  });
});

describe("a review", () => {
  it("is refused when made on an old version, and taken when it names none", async () => {
    const [{ id }] = await see(BUG);
    const edits = [
      { review: "intended", reason: "A probe." },
      { review: "confirmed", reason: "It is real." },
    ];
    const answers = await Promise.all(edits.map((edit) => call("PATCH", `/findings/${id}`, { ...edit, version: 0 })));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
    expect(answers.find(({ status }) => status === 409).body.error.message).toContain("admin changed finding");
    const { body } = await call("PATCH", `/findings/${id}`, { review: "upstream" });
    expect(body).toMatchObject({ review: "upstream", reason: null, version: 2 });
  });

  it("is recorded under the name given at sign-in", async () => {
    const [{ id }] = await see(BUG);
    const body = new URLSearchParams({ token: board.signInUrl, name: " night shift " });
    const { headers } = await fetch(`${board.url}/sign-in/link`, { method: "POST", body, redirect: "manual" });
    const cookie = headers.get("set-cookie").split(";")[0];
    await board.api("PATCH", `/projects/${slug}/findings/${id}`, { review: "confirmed" }, { cookie });
    const [newest] = (await read(`/findings/${id}/history`)).items;
    expect(newest).toMatchObject({ actor: "night shift", detail: { after: { review: "confirmed" } } });
  });

  it("links only to the web", async () => {
    const [{ id }] = await see(BUG);
    for (const trackerUrl of ["javascript:void(0)", "//example.org", "https://"]) {
      const { status, body } = await call("PATCH", `/findings/${id}`, { trackerUrl });
      expect([status, body.error.message]).toEqual([400, expect.stringContaining("trackerUrl")]);
    }
    const trackerUrl = "https://example.org/bugs/1";
    expect((await call("PATCH", `/findings/${id}`, { trackerUrl })).body).toMatchObject({ trackerUrl });
    expect((await call("PATCH", `/findings/${id}`, { trackerUrl: "" })).body.trackerUrl).toBeNull();
  });

  it("of many is all or nothing, and its undo restores each unless someone has edited since", async () => {
    const [a, b] = await see([flaw("a"), flaw("b")]);
    await call("PATCH", `/findings/${a.id}`, { review: "confirmed", reason: "Seen in production." });
    const change = (refs) =>
      call("PATCH", "/findings", { findings: refs, review: "intended", assignee: "night shift" });
    expect((await change([{ id: b.id }, { id: a.id, version: 0 }])).status).toBe(409);
    expect((await change([{ id: b.id }, { id: "999999" }])).status).toBe(404);
    expect(await findings("review=intended")).toEqual([]);

    const done = await change([a, b]);
    expect(await findings("assignee=night shift")).toHaveLength(2);
    await undo(done);
    expect(await findings()).toMatchObject([
      { review: "confirmed", reason: "Seen in production.", assignee: null },
      { review: "unreviewed", assignee: null },
    ]);
    const again = await change([a, b]);
    await call("PATCH", `/findings/${b.id}`, { review: "upstream" });
    expect((await undo(again)).status).toBe(409);
    expect(await findings()).toMatchObject([{ review: "intended" }, { review: "upstream" }]);
  });
});

describe("a merge", () => {
  const merge = (into, ...others) => call("POST", `/findings/${into.id}/merge`, { findings: others });

  it("holds through later uploads, and ends with each finding as it would have been", async () => {
    const [a, b] = await see([flaw("a"), flaw("b", 20, 2)], at(1));
    await call("PATCH", `/findings/${a.id}`, { review: "intended" });
    await merge(a, b);
    expect(await read(`/findings/${b.id}`)).toMatchObject({ id: a.id, count: 3, runCount: 1 });
    expect(await see([flaw("b", 25)], at(2))).toMatchObject([{ id: a.id, review: "intended", isNew: false }]);
    expect(await findings()).toMatchObject([{ id: a.id, status: "open", count: 4, runCount: 2 }]);

    await call("POST", `/findings/${b.id}/unmerge`);
    expect(await findings()).toMatchObject([
      { id: a.id, status: "fixed", count: 1 },
      { id: b.id, status: "open", review: "unreviewed", count: 3 },
    ]);
    expect(await events(b.id)).toEqual(["new", "merged", "unmerged"]);
  });

  it("of a merged finding brings its members along, and can be undone", async () => {
    const [a, b, c] = await see([flaw("a"), flaw("b"), flaw("c")]);
    await merge(b, c);
    const done = await merge(a, b);
    expect(await read(`/findings/${c.id}`)).toMatchObject({ id: a.id, count: 3 });
    expect((await merge(c, a)).status).toBe(400);
    await undo(done);
    expect(await findings()).toMatchObject([
      { id: a.id, count: 1 },
      { id: b.id, count: 2 },
    ]);
  });
});

describe("a split", () => {
  const split = (id: string, by: string, value: string) => call("POST", `/findings/${id}/split`, { by, value });

  it("by function holds through a rebuild, and leaves a dismissal behind", async () => {
    const both = (line: number) => [flaw("scale<int>", line), flaw("scale<float>", line, 5)];
    const [{ id }] = await see(both(10), at(1));
    await call("PATCH", `/findings/${id}`, { review: "intended" });
    const { body: piece } = await split(id, "function", "scale<float>(int*)");
    expect(piece).toMatchObject({ review: "unreviewed", count: 5 });
    const ids = (await see(both(14), at(2))).map((line) => [line.id, line.count]);
    expect(ids).toEqual([
      [id, 1],
      [piece.id, 5],
    ]);
    await see([flaw("scale<float>", 18)], at(3));
    expect(await findings()).toMatchObject([
      { id, status: "fixed" },
      { id: piece.id, status: "open", count: 11 },
    ]);
  });

  it("by target sends that target's later sightings to the new finding", async () => {
    const [{ id }] = await see(BUG);
    expect((await split(id, "target", "solver")).body.error.message).toContain("nothing to split it from");
    await see(BUG, {}, { target: "mesher" });
    expect((await split(id, "target", "absent")).status).toBe(400);
    const { body: piece } = await split(id, "target", "mesher");
    expect(await see(BUG, at(2), { target: "mesher" })).toMatchObject([{ id: piece.id }]);
    expect(await findings()).toMatchObject([{ targets: ["solver"] }, { targets: ["mesher"], runCount: 2 }]);
  });

  it("by line parts a new bug from the fixed one that it was taken for", async () => {
    const [{ id }] = await see([flaw("fill", 10)], at(1));
    expect(await see([flaw("fill", 30)], at(2))).toMatchObject([{ id }]);
    const { body: piece } = await split(id, "line", "solver.cu:30");
    expect(await see([flaw("fill", 30)], at(3))).toMatchObject([{ id: piece.id }]);
    expect(await findings()).toMatchObject([
      { status: "fixed", location: { line: 10 } },
      { status: "open", location: { line: 30 } },
    ]);
  });
});
