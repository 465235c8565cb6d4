// What the board makes of runs that checked less than they seem to. test/agent/verdicts.test.ts has the exit codes.
import { beforeEach, describe, expect, test } from "vitest";
import type { Run, Upload } from "@/core/schema/upload";
import { ADMIN_TOKEN } from "../../support/board";
import { junitCases } from "../../support/exports";
import { pageOf, tableRows } from "../../support/stored";
import { newCommit, openPull } from "../forge/support";
import { fault, flaw, list, newSlug, recording, runOf, send, uploadOf } from "../uploads";
import { board, cookie, forges } from "./board";

let slug: string;
beforeEach(() => void (slug = newSlug()));

const RACE = [flaw("race")];
const CUT = { reasons: [{ code: "cut-short" as const, message: "The log ends early." }] };
const FAILED = { reasons: [{ code: "program-failed" as const, message: "The program exited with status 1." }] };
const at = (n: number) => ({ commit: `c${n}`, committedAt: new Date(Date.UTC(2020, 0, n)).toISOString() });
const log = (rank: number, more = {}) => ({ source: "import" as const, logName: `rank${rank}.log`, ...more });
const on = (gpu: string) => ({ machine: { gpu } });
const shard = (index: number) => ({ shard: { index, count: 2 } });

const upload = (runs: Run[], where: Partial<Upload> = {}) => send(board, uploadOf(slug, runs, where));
const statuses = async () => (await list(board, slug, "sort=id")).items.map(({ status }) => status);
const rows = async (page: string) => tableRows(await pageOf(board, `/p/${slug}/${page}`, cookie));
const postLog = async (name: string, query = "") =>
  (await board.api("POST", `/projects/${slug}/logs?${query}`, recording(name))).body;

type Step = [runs: Run[], where?: Partial<Upload>];

describe("Coverage", () => {
  test.each<[string, RegExp, Step[]]>([
    ["another rank found a race", /^1 finding/, [[[runOf(RACE, log(0)), runOf([], log(1))]]]],
    [
      "another shard did",
      /^1 finding/,
      [
        [[runOf(RACE)], shard(1)],
        [[runOf([])], shard(2)],
      ],
    ],
    ["another GPU did", /^1 finding/, [[[runOf(RACE, on("A100"))]], [[runOf([], on("H100"))]]]],
    ["an earlier try did", /^1 finding/, [[[runOf(RACE)]], [[runOf([])]]]],
    ["a rank's log was cut", /^Incomplete$/, [[[runOf([], log(0, { ...CUT, tool: null })), runOf([], log(1))]]]],
    ["it was, and the next was imported apart", /^Incomplete$/, [[[runOf([], log(0, CUT))]], [[runOf([], log(1))]]]],
    ["a rank has not reported", /^Incomplete$/, [[[runOf([], { rank: { index: 0, count: 2 } })]]]],
    ["a shard has not", /^Incomplete$/, [[[runOf([])], shard(1)]]],
    ["local changes were clean", /^1 finding/, [[[runOf(RACE)]], [[runOf([])], { dirty: true }]]],
    ["an older commit was", /^1 finding/, [[[runOf(RACE)]], [[runOf([])], at(1)]]],
    ["a later commit broke off", /^IncompleteLast whole/, [[[runOf([])]], [[runOf([], CUT)], at(3)]]],
    ["a retry finished", /^Clean,/, [[[runOf([], CUT)]], [[runOf([])]]]],
    ["a filter is on", /^Clean with a filter/, [[[runOf([], { narrowing: { GTEST_FILTER: "A.*" } })]]]],
  ])("when %s, shows %s", async (_, cell, steps) => {
    for (const [runs, where] of steps) await upload(runs, { ...at(2), ...where });
    expect(await rows("overview")).toEqual([["solver", expect.stringMatching(cell)]]);
  });
});

test.each([
  [7, 40],
  [40, 7],
])("a commit named by %i digits and then by %i is one revision, also once all is judged again", async (...lengths) => {
  const [first, second] = lengths.map((length) => ({ commit: "9fceb02d0a".repeat(4).slice(0, length) }));
  await upload([runOf(RACE)], first);
  await upload([runOf([])], second);
  expect(await statuses()).toEqual(["open"]);
  const retry = await upload([runOf(RACE)], second);
  expect(retry.findings).toMatchObject([{ gates: true }]);
  expect((await board.api("DELETE", `/projects/${slug}/uploads/${retry.id}`)).status).toBe(200);
  expect(await statuses()).toEqual(["open"]);
  // That one commit showed it in one run of two, so it takes five clean runs of the next.
  for (let run = 0; run < 4; run++) await upload([runOf([])], { commit: "9fceb03" });
  expect(await statuses()).toEqual(["open"]);
  await upload([runOf([])], { commit: "9fceb03" });
  expect(await statuses()).toEqual(["fixed"]);
});

describe("Compare", () => {
  const changes = async (query = "") => (await rows(`compare?${query}`)).map(([, change]) => change);

  test("does not call a race gone when the racing rank's log was cut, nor does its status or an export", async () => {
    await upload([runOf([], log(0)), runOf(RACE, log(1))], at(1));
    await upload([runOf([], log(0)), runOf([], log(1, CUT))], at(2));
    expect([await changes(), await statuses()]).toEqual([["Not checked after"], ["open"]]);
    const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
    const junit = await fetch(`${board.url}/api/v1/projects/${slug}/export?format=junit`, { headers });
    expect(junitCases(await junit.text()).map(({ result }) => result)).toEqual(["error", "failure"]);

    await upload([runOf([], log(0)), runOf([], log(1))], at(2));
    expect([await changes(), await statuses()]).toEqual([["Gone"], ["fixed"]]);
  });

  test("opens on the default branch's last step, whatever was uploaded last", async () => {
    await upload([runOf(RACE)], at(3));
    await upload([runOf([])], at(2));
    await upload([runOf(RACE)], at(1));
    await upload([runOf([])], { ...at(4), pr: 1 });
    expect(await changes()).toEqual(["New"]);
  });
});

describe("a finding stays open", () => {
  test("behind a fault that no error followed, until the fault is gone too", async () => {
    await upload([runOf([fault("later", 50)])], at(1));
    await upload([runOf([fault("earlier", 10)])], at(2));
    expect(await statuses()).toEqual(["open", "open"]);
    await upload([runOf([])], at(3));
    expect(await statuses()).toEqual(["fixed", "fixed"]);
  });

  test("when the clean run of an older commit with no time comes late, also once all is judged again", async () => {
    await upload([runOf(RACE, { startedAt: at(2).committedAt })], { commit: "newer" });
    await upload([runOf([], { startedAt: at(1).committedAt })], { commit: "older" });
    expect(await statuses()).toEqual(["open"]);
    for (const defaultBranch of ["trunk", "main"]) await board.api("PATCH", `/projects/${slug}`, { defaultBranch });
    expect(await statuses()).toEqual(["open"]);
  });

  test("when a second log is pasted", async () => {
    await postLog("racecheck-analysis.log");
    await postLog("racecheck-helpers.log");
    expect(new Set(await statuses())).toEqual(new Set(["open"]));
  });

  test("when the commit that seemed to fix it shows it to its pull request, and its history says so", async () => {
    const [{ id }] = (await upload([runOf(RACE)], at(1))).findings;
    await upload([runOf([])], at(2));
    await upload([runOf(RACE)], { ...at(2), pr: 1 });
    const { items } = (await board.api("GET", `/projects/${slug}/findings/${id}/history`)).body;
    expect([await statuses(), items.map(({ type }) => type)]).toEqual([["open"], ["reopened", "new"]]);
  });
});

describe("with no commit", () => {
  const gates = async (query: string) => (await postLog("racecheck-analysis.log", query)).findings[0].gates;

  test("a named target goes by time, until the project has seen a commit", async () => {
    expect([await gates("target=t"), await gates("target=t")]).toEqual([true, false]);
    await postLog("memcheck-clean.log", "target=t&tool=racecheck");
    await upload([runOf([])]);
    expect([await gates("target=t"), await gates("target=t"), await statuses()]).toEqual([true, true, ["fixed"]]);
  });

  test("one that nobody named makes nothing known", async () => {
    expect([await gates("name=a.log"), await gates("name=a.log")]).toEqual([true, true]);
  });
});

test("the commit that brought a finding fails until a person has reviewed it", async () => {
  const see = async () => (await upload([runOf(RACE)], at(1))).findings[0];
  const [{ id }, retry] = [await see(), await see()];
  await board.api("PATCH", `/projects/${slug}/findings/${id}`, { review: "confirmed" });
  expect([retry.gates, (await see()).gates]).toEqual([true, false]);
});

describe.concurrent("a pull request's status", () => {
  const open = () => openPull(() => board, forges.github);
  type Pull = Awaited<ReturnType<typeof open>>;
  const stateOf = async (pr: Pull) => (await pr.comment(), pr.status().state);

  test.each([
    ["a leak beside failing tests", runOf([flaw("pool", 10, 1, { kind: "leak" })], FAILED)],
    ["a fault", runOf([fault("first")])],
    ["a flood", runOf(RACE, { reasons: [{ code: "reports-missing", message: "900 errors were not printed." }] })],
  ])("is not green with %s that the default branch has too", async (_, run) => {
    const pr = await open();
    await pr.pushMain([run]);
    expect((await pr.push([run])).findings).toMatchObject([{ gates: false }]);
    expect(await stateOf(pr)).toBe("error");
  });

  test("stays red through a clean rerun, another target's clean run, and the race's sighting outside git", async () => {
    const pr = await open();
    await pr.pushMain([runOf([])]);
    await pr.push([runOf(RACE)]);
    expect((await pr.push([runOf([])])).earlier).toMatchObject([
      { title: expect.stringContaining("race"), url: expect.stringContaining(board.url) },
    ]);
    expect((await pr.push([runOf([], { target: "blas/tests" })])).earlier).toBeUndefined();
    await send(board, uploadOf(pr.slug, [runOf(RACE, { named: true })], { branch: null, commit: null }));
    expect(await stateOf(pr)).toBe("failure");
  });

  test("stays green when the default branch fixes a known finding after its run, and is red if it runs again", async () => {
    const pr = await open();
    await pr.pushMain([runOf(RACE)]);
    await pr.push([runOf(RACE)]);
    await pr.pushMain([runOf([])], newCommit());
    expect(await stateOf(pr)).toBe("success");
    await pr.push([runOf(RACE)]);
    expect(await stateOf(pr)).toBe("failure");
  });

  test("waits for every rank", async () => {
    const pr = await open();
    await pr.push([runOf([], { rank: { index: 1, count: 2 } })]);
    expect([await stateOf(pr), pr.status().description]).toEqual(["pending", "Incomplete, 1 rank missing"]);
    await pr.push([runOf([], { rank: { index: 0, count: 2 } })]);
    expect(await stateOf(pr)).toBe("success");
  });
});
