import { expect, it } from "vitest";
import { readLog } from "@/core/readers/read-log";
import type { Run } from "@/core/schema/upload";
import { cookieFrom } from "../../support/board";
import { pageOf, tableRows } from "../../support/stored";
import { flaw, list, newSlug, runOf, send, uploadOf } from "../uploads";
import { board } from "./board";

const at = (n: number) => ({ commit: `c${n}`, committedAt: new Date(Date.UTC(2020, 0, n)).toISOString() });
const inTests = (kernel: string, ...tests: string[]) => ({ ...flaw(kernel), tests });
const suite = (uncleared?: string[]): Partial<Run> => ({
  command: ["./tests", "--gtest_filter=Fft.*"],
  suite: {
    framework: "googletest",
    passed: 7,
    failed: 1,
    skipped: 0,
    unchecked: 0,
    uncleared,
    choosers: ["--gtest_filter=Fft.*"],
  },
});
const FAILED = { reasons: [{ code: "program-failed" as const, message: "1 test failed: Fft.Z." }] };

it("names a finding's tests, filters by them, and offers one to run alone", async () => {
  const slug = newSlug();
  const odd = 'scans "a,b"\t{x}';
  await send(board, uploadOf(slug, [runOf([inTests("fill", "Fft.A"), inTests("scan", odd)], suite([]))], at(1)));
  const { findings } = await send(board, uploadOf(slug, [runOf([inTests("fill", "Fft.B")], suite([]))], at(1)));
  const tests = async (query: string) => (await list(board, slug, `sort=id&${query}`)).items.map((item) => item.tests);
  expect(await tests("")).toEqual([["Fft.A", "Fft.B"], [odd]]);
  expect(await tests(`test=${encodeURIComponent(odd)}`)).toEqual([[odd]]);
  expect(await tests("test=Fft.C")).toEqual([]);
  const read = async (path: string) => (await board.api("GET", `/projects/${slug}/${path}`)).body;
  expect((await read(`findings/${findings[0].id}/debug`)).test).toMatchObject({
    name: "Fft.B",
    framework: "googletest",
  });
});

it("takes initcheck's false alarm for dismissed, and a true report at the same place for new", async () => {
  const slug = newSlug();
  const as = (kind: string) => ({ ...flaw("fill"), report: { ...flaw("fill").report, tool: "initcheck", kind } });
  const see = async (n: number, kind: string) =>
    (await send(board, uploadOf(slug, [runOf([as(kind)], { tool: "initcheck" })], at(n)))).findings;
  const title = expect.stringContaining("False alarm after a tensor copy");
  expect(await see(1, "tensor-copy-alarm")).toMatchObject([{ title, review: "false-positive", gates: false }]);
  expect(await see(2, "uninitialized-read")).toMatchObject([{ isNew: true, review: "unreviewed", gates: true }]);
});

it.each([0, 100])("closes a finding once its own tests are clean, with %i others skipped", async (count) => {
  const others = Array.from({ length: count }, (_, n) => `Blas.T${n}`);
  const slug = newSlug();
  const see = async (n: number, sites, run: Partial<Run>) => {
    await send(board, uploadOf(slug, [runOf(sites, run)], at(n)));
    return (await list(board, slug, "sort=id")).items.map(({ status }) => status);
  };
  await see(1, [inTests("fill", "Fft.A", "Fft.B"), inTests("scan", "Fft.C"), inTests("setUp")], suite([]));
  const [{ id }] = (await list(board, slug, "sort=id")).items;
  const { lanes } = (await board.api("GET", `/projects/${slug}/findings/${id}/evidence`)).body;
  expect(lanes).toMatchObject([{ tests: ["Fft.A", "Fft.B"], needsWholeRun: false }]);
  expect(await see(2, [], { ...suite(), ...FAILED })).toEqual(["open", "open", "open"]);
  expect(await see(3, [], { ...suite(["Fft.B", "Fft.Z", ...others]), ...FAILED })).toEqual(["open", "fixed", "open"]);
  // Skipped, in a run that is otherwise whole.
  expect(await see(4, [], suite(["Fft.B", ...others]))).toEqual(["open", "fixed", "fixed"]);
  expect(await see(5, [], { ...suite(["Fft.Z", ...others]), ...FAILED })).toEqual(["fixed", "fixed", "fixed"]);
});

it.each([0, 100])("keeps a finding open while a test that may be its cause is skipped, among %i", async (count) => {
  const others = Array.from({ length: count }, (_, n) => `Blas.T${n}`);
  const slug = newSlug();
  const see = async (n: number, sites, ran: string[], skipped: string[]) => {
    const run = runOf(sites, { suite: { ...suite(skipped).suite!, ran: [...ran, ...others] } });
    await send(board, uploadOf(slug, [run], at(n)));
    return (await list(board, slug, "sort=id")).items.map(({ status }) => status);
  };
  await see(1, [inTests("fill", "Fft.A"), inTests("atExit")], ["Fft.A", "Fft.B"], ["Fft.C"]);
  expect(await see(2, [], ["Fft.B"], ["Fft.Renamed", "Fft.C"])).toEqual(["open", "open"]);
  expect(await see(3, [], ["Fft.Renamed"], ["Fft.B", "Fft.C"])).toEqual(["fixed", "open"]);
  expect(await see(4, [], ["Fft.Renamed", "Fft.B"], ["Fft.C"])).toEqual(["fixed", "fixed"]);
});

it("keeps a finding open while no shard takes its test", async () => {
  const slug = newSlug();
  const see = async (n: number, sites, ...shards: object[]) => {
    for (const [i, names] of shards.entries()) {
      const run = runOf(sites, { suite: { ...suite([]).suite!, ...names } });
      const shard = shards.length > 1 ? { index: i + 1, count: shards.length } : undefined;
      await send(board, uploadOf(slug, [run], { ...at(n), shard }));
    }
    return (await list(board, slug, "sort=id")).items.map(({ status }) => status);
  };
  await see(1, [inTests("fill", "Fft.A"), inTests("scan", "Fft.B"), inTests("sort", "Fft.C")], {});
  expect(await see(2, [], { leftOut: ["Fft.A", "Fft.B", "Fft.C"] })).toEqual(["open", "open", "open"]);
  expect(await see(3, [], { only: ["Fft.C"] })).toEqual(["open", "open", "fixed"]);
  expect(await see(4, [], { leftOut: ["Fft.A", "Fft.B"] }, { leftOut: ["Fft.A"] })).toEqual(["open", "fixed", "fixed"]);
});

it("closes a finding in the last of a log's 50,000 tests once that passes, and not while it fails", async () => {
  const slug = newSlug();
  const names = Array.from({ length: 50_000 }, (_, n) => `Fft.T${n}`);
  const last = names.at(-1)!;
  const see = async (n: number, step: string, note = "") => {
    const lines = names.map(
      (name) => `[ RUN      ] ${name}\n[ ${name === last ? step : "      OK"} ] ${name} (0 ms)\n`,
    );
    const log = `${note}[==========] Running 50000 tests from 1 test suite.\n${lines.join("")}[  PASSED  ] tests.\n`;
    const { suite } = await readLog([Buffer.from(log)]);
    await send(board, uploadOf(slug, [runOf([], { suite })], at(n)));
    return (await list(board, slug)).items[0].status;
  };
  await send(board, uploadOf(slug, [runOf([inTests("fill", last)])], at(1)));
  expect(await see(2, " FAILED ")).toBe("open");
  expect(await see(3, "      OK", "Note: Google Test filter = Fft.*\n")).toBe("fixed");
  const page = await pageOf(board, `/p/${slug}/compare?before=c1&after=c3`, await cookieFrom(board.signInUrl));
  expect(tableRows(page).map(([, change]) => change)).toEqual(["Gone"]);
});
