import { gzipSync } from "node:zlib";
import { beforeEach, describe, expect, it } from "vitest";
import type { Site } from "@/core/schema/report";
import { apiErrorSchema, type Run, type Upload } from "@/core/schema/upload";
import { ADMIN_TOKEN } from "../../support/board";
import { addressOf, fault, list, newSlug, recording, runOf, send, uploadOf } from "../uploads";
import { board } from "./board";

const GZIP = { authorization: `Bearer ${ADMIN_TOKEN}`, "content-encoding": "gzip" };

let slug: string;
beforeEach(() => void (slug = newSlug()));

const see = (sites: Site[], where: Partial<Upload> = {}, run: Partial<Run> = {}) =>
  send(board, uploadOf(slug, [runOf(sites, run)], where));
const findings = async () => (await list(board, slug, "sort=id")).items;

describe("an upload", () => {
  it("creates its project and is answered with links", async () => {
    const upload = uploadOf(slug, [runOf([fault("fill", 12, 3)])], { defaultBranch: "trunk " });
    const { status, body } = await board.api("PUT", addressOf(upload), gzipSync(JSON.stringify(upload)), GZIP);
    expect(status).toBe(201);
    const [{ id }] = body.findings;
    const url = `${board.url}/p/${slug}/findings/${id}`;
    const finding = { id, url, count: 3, status: "open", location: { file: "src/solver.cu", line: 12 } };
    expect(body).toMatchObject({ duplicate: false, findings: [{ ...finding, isNew: true, gates: true }] });
    expect(body.runs[0].url).toBe(`${board.url}/p/${slug}/runs/${body.runs[0].id}`);
    expect(await findings()).toMatchObject([{ ...finding, review: "unreviewed" }]);
    const projects = (await board.api("GET", "/projects")).body.items;
    expect(projects).toContainEqual({ slug, defaultBranch: "trunk", repository: null });
  });

  it("counts once when sent eight times at once, and again after a review", async () => {
    const upload = uploadOf(slug, [runOf([fault("fill", 10, 5)])]);
    const receipts = await Promise.all(Array.from({ length: 8 }, () => send(board, upload)));
    await board.api("PATCH", `/projects/${slug}/findings/${receipts[0].findings[0].id}`, { review: "intended" });
    receipts.push(await send(board, upload));
    expect(receipts.filter(({ duplicate }) => !duplicate)).toHaveLength(1);
    for (const receipt of receipts) expect({ ...receipt, duplicate: true }).toEqual(receipts.at(-1));
    expect(await findings()).toMatchObject([{ count: 5, runCount: 1 }]);
  });

  it("shares its finding with others that bring the same bug at the same moment", async () => {
    const receipts = await Promise.all(Array.from({ length: 8 }, () => see([fault("fill")])));
    expect(receipts.filter((receipt) => receipt.findings[0].isNew)).toHaveLength(1);
    expect(await findings()).toMatchObject([{ count: 8, runCount: 8 }]);
  });

  it("lists a bug once when several of its runs saw it", async () => {
    const runs = ["b", "a"].map((target) => runOf([fault("fill", 10, 2 ** 31)], { target, buildId: "same" }));
    const receipt = await send(board, uploadOf(slug, [...runs, runOf([])]));
    expect(receipt.runs).toHaveLength(3);
    expect(receipt.findings).toMatchObject([{ count: 2 ** 32, isNew: true }]);
    expect(await findings()).toMatchObject([{ count: 2 ** 32, runCount: 2, targets: ["a", "b"] }]);
  });

  it("is stored whatever text it holds", async () => {
    const odd = `a\0b\ud800c"'{},\\`;
    const sites = [fault(odd, 10, 1, { raw: odd, detail: odd }), fault("k".repeat(100_000)), fault("😀".repeat(999))];
    const run = { target: odd, notes: [odd], command: [odd], settings: { [odd]: odd }, machine: { host: odd } };
    await see(sites, { branch: odd, commit: odd }, run);
    await see(sites, { branch: odd, commit: odd }, run);
    const stored = { runCount: 2, targets: [`a\uFFFDb\uFFFDc"'{},\\`] };
    expect(await findings()).toMatchObject([stored, stored, stored]);
  });

  it("may bring more findings and runs than one statement holds", async () => {
    const sites = Array.from({ length: 3000 }, (_, n) => fault(`kernel${n}`, 10, 1, { raw: "x".repeat(2000) }));
    const runs = [runOf(sites), ...Array.from({ length: 2500 }, (_, n) => runOf([], { target: `test${n}` }))];
    expect((await send(board, uploadOf(slug, runs))).findings).toHaveLength(3000);
    expect((await see(sites)).findings.filter(({ isNew }) => isNew)).toEqual([]);
    expect((await list(board, slug)).total).toBe(3000);
  });

  it("is refused, with the cause, when it is broken, and leaves nothing", async () => {
    const upload = uploadOf(slug, [runOf([fault("fill")])]);
    const bomb = Buffer.concat(Array(300).fill(gzipSync(Buffer.alloc(2 ** 20, " "))));
    const cases = [
      ["{", undefined, 400, "not JSON"],
      [{ ...upload, runs: [{ ...upload.runs[0], target: 1 }] }, undefined, 400, "runs[0].target"],
      [{ ...upload, version: 2 }, undefined, 400, "upgrade"],
      [{ ...upload, project: "another" }, undefined, 400, "belongs at"],
      [gzipSync(JSON.stringify(upload)).subarray(0, 40), GZIP, 400, "not gzip"],
      [upload, { ...GZIP, "content-encoding": "br" }, 415, "gzip"],
      [bomb, GZIP, 413, "256 MiB"],
    ] as const;
    for (const [body, headers, status, cause] of cases) {
      const answer = await board.api("PUT", addressOf(upload), body, headers);
      expect([answer.status, apiErrorSchema.parse(answer.body).error.message]).toEqual([
        status,
        expect.stringContaining(cause),
      ]);
    }
    expect((await board.api("GET", `/projects/${slug}/findings`)).status).toBe(404);
  });

  it("is not taken for another that had its id", async () => {
    const first = uploadOf(slug, [runOf([fault("fill")])]);
    await send(board, first);
    const second = { ...first, runs: [runOf([fault("drain")])] };
    expect((await board.api("PUT", addressOf(second), second)).status).toBe(409);
  });
});

describe("a finding", () => {
  const gating = async (where: Partial<Upload>) => (await see([fault("fill")], where)).findings[0].gates;

  it("gates until the default branch has it", async () => {
    expect(await gating({ branch: "feature" })).toBe(true);
    expect(await gating({ branch: "main", pr: 7 })).toBe(true);
    expect(await gating({ branch: null, pr: 7 })).toBe(true);
    expect(await gating({ branch: null })).toBe(true);
    expect(await gating({ branch: "main", commit: "c2" })).toBe(true);
    expect(await gating({ branch: "main", commit: "c2" })).toBe(true);
    expect(await gating({ branch: "main", commit: "c3" })).toBe(false);
    expect(await gating({ branch: "feature", pr: 7 })).toBe(false);
  });

  it("stops gating when dismissed, but not when confirmed", async () => {
    const [{ id }] = (await see([fault("fill")], { pr: 7 })).findings;
    await board.api("PATCH", `/projects/${slug}/findings/${id}`, { review: "confirmed" });
    expect(await gating({ pr: 7 })).toBe(true);
    await board.api("PATCH", `/projects/${slug}/findings/${id}`, { review: "false-positive" });
    expect(await gating({ pr: 7 })).toBe(false);
    expect(await findings()).toMatchObject([{ review: "false-positive" }]);
  });

  it("is located by its newest sighting, the default branch first", async () => {
    const lineAfter = async (line: number, where: Partial<Upload>, run: Partial<Run> = {}) => {
      const receipt = await see([fault("fill", line)], { commit: `at-${line}`, ...where }, run);
      expect(receipt.findings[0].location?.line).toBe(line);
      return (await findings()).map(({ location }) => location.line);
    };
    expect(await lineAfter(10, { branch: "feature" })).toEqual([10]);
    expect(await lineAfter(11, { branch: "feature" })).toEqual([11]);
    expect(await lineAfter(12, {})).toEqual([12]);
    expect(await lineAfter(13, { branch: "feature" })).toEqual([12]);
    expect(await lineAfter(14, {}, { startedAt: "2020-01-01T00:00:00Z" })).toEqual([12]);
    expect(await lineAfter(15, { committedAt: "2024-02-02T00:00:00Z" })).toEqual([15]);
    expect(await lineAfter(16, { committedAt: "2024-01-01T00:00:00Z" })).toEqual([15]);
  });

  it("keeps its sites when an old build runs again after another bug has moved onto its line", async () => {
    const idsOf = async (lines: number[], commit: string) => {
      const sites = lines.map((line) => fault("fill", line));
      return (await see(sites, { commit })).findings.map(({ id }) => id);
    };
    const [first, second] = await idsOf([10, 12], "old");
    expect(await idsOf([12, 14], "new")).toEqual([first, second]);
    expect(await idsOf([12], "old")).toEqual([second]);
  });
});

describe("logs sent one by one", () => {
  const overruns = ["", "-rebuilt", "-debug", "-mangled", "-fullpaths", "-two-ranks"];
  it.each([
    [1, [...overruns.map((variant) => `memcheck-overrun${variant}.log`), "memcheck-overrun.xml"]],
    [2, ["memcheck-overrun.log", "memcheck-elsewhere.log"]],
    [1, ["memcheck-template-int.log", "memcheck-template-float.log", "memcheck-template-int.xml"]],
    [1, ["racecheck-analysis.log", "racecheck-analysis-rebuilt.log", "racecheck-hazards.log"]],
  ])("give %i finding(s): %j", async (total, names) => {
    for (const name of names) await board.api("POST", `/projects/${slug}/logs?name=${name}`, recording(name));
    const items = await findings();
    expect(items).toHaveLength(total);
    expect(items.reduce((sum, { runCount }) => sum + runCount, 0)).toBe(names.length);
  });

  it("leave the errors that follow a fault out of its count", async () => {
    await board.api("POST", `/projects/${slug}/logs?name=fill.log.gz`, gzipSync(recording("memcheck-overrun.log")));
    expect(await findings()).toMatchObject([{ count: 3, targets: ["fill"], location: { line: 13 } }]);
  });

  it("fix nothing of another paste", async () => {
    await board.api("POST", `/projects/${slug}/logs?commit=c1`, recording("memcheck-overrun.log"));
    await board.api("POST", `/projects/${slug}/logs?commit=c2`, recording("memcheck-elsewhere.log"));
    const items = await findings();
    expect(items.map(({ status }) => status)).toEqual(["open", "open"]);
    expect(new Set(items.flatMap(({ targets }) => targets)).size).toBe(2);
  });

  it("are refused, with nothing stored, if one is clean and names no tool", async () => {
    const post = (query = "") => board.api("POST", `/projects/${slug}/logs${query}`, recording("memcheck-clean.log"));
    expect(await post()).toMatchObject({ status: 400, body: { error: { code: "tool-needed" } } });
    expect((await board.api("GET", `/projects/${slug}`)).status).toBe(404);
    expect((await post("?tool=memcheck")).status).toBe(201);
  });

  async function postForm(parts: [string, Buffer, string][], query = "", end?: number) {
    const form = new FormData();
    for (const [field, bytes, name] of parts) form.append(field, new Blob([bytes]), name);
    const encoded = new Response(form);
    const headers = { authorization: `Bearer ${ADMIN_TOKEN}`, "content-type": encoded.headers.get("content-type") };
    const body = new Uint8Array(await encoded.arrayBuffer()).slice(0, end);
    return board.api("POST", `/projects/${slug}/logs${query}`, body, headers);
  }

  it("are one upload when they come in one form, so a clean rank fixes nothing of another", async () => {
    const logs = ["overrun", "clean", "overrun", "clean"].map((name) => recording(`memcheck-${name}.log`));
    const parts = logs.map((log, rank) => ["log", log, `rank-${rank}.log`]);
    const { body } = await postForm(parts, "?target=solver&tool=memcheck");
    expect(body.runs).toHaveLength(4);
    expect(await findings()).toMatchObject([{ status: "open", runCount: 2, targets: ["solver"] }]);
  });

  it("are refused whole if their form is cut short, empty, or has another field", async () => {
    const log = ["log", recording("memcheck-overrun.log"), "größe.log"];
    for (const attempt of [
      [[log, log], "", -200],
      [[log], "", -30],
      [[log], "", 0],
      [[]],
      [[log, ["target", "t", ""]]],
    ]) {
      expect(await postForm(...attempt)).toMatchObject({
        status: 400,
        body: { error: { message: expect.stringContaining("form") } },
      });
    }
    await postForm([log]);
    expect(await findings()).toMatchObject([{ runCount: 1, targets: ["größe"] }]);
  });

  it("are read to their end, however long", async () => {
    const log = Buffer.concat([
      Buffer.alloc(30 * 2 ** 20, "test output\n"),
      Buffer.from("\n"),
      recording("memcheck-overrun.log"),
    ]);
    const { body } = await board.api("POST", `/projects/${slug}/logs`, log);
    expect(body.findings).toMatchObject([{ count: 3 }]);
  });
});
