// What a job's exit code comes to over a few commits, with a real board.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { newSlug } from "@/test/app/uploads";
import { ADMIN_TOKEN, type Board, startBoard } from "@/test/support/board";
import { junitCases } from "@/test/support/exports";
import { gpuNode } from "./support/node";

let board: Board;
beforeAll(async () => {
  board = await startBoard();
});
afterAll(() => board?.stop());

const RACE = "racecheck-analysis";
const NO_RACE = "racecheck-global-race-missed";

interface Job {
  flags?: string[];
  command?: string[];
  env?: Record<string, string>;
  cwd?: string;
}

/** A project of its own, checked out on main. Its test programs exit with STATUS. */
function team() {
  const node = gpuNode();
  const slug = newSlug();
  Object.assign(node.env, { RACEBOARD_URL: board.url, RACEBOARD_TOKEN: ADMIN_TOKEN, RACEBOARD_PROJECT: slug });
  for (const path of ["tests", "fft/tests", "blas/tests"]) node.write(path, "#!/bin/sh\nexit ${STATUS:-0}\n", 0o755);
  let minutes = 0;
  const commit = () => {
    node.env.GIT_COMMITTER_DATE = new Date(Date.UTC(2024, 0, 1, 0, minutes++)).toISOString();
    return node.commit();
  };
  commit();

  /** Runs the tests under the tool that made a recording, which then prints that recording. */
  function job(replay: string, { flags = [], command = ["./tests"], env, cwd = node.cwd }: Job = {}) {
    node.sanitizer({ replay });
    return node.raceboard(["run", "--tool", replay.split("-")[0], ...flags, "--", ...command], { env, cwd });
  }
  return {
    ...{ node, commit, job },
    code: async (replay: string, options?: Job) => (await job(replay, options)).exitCode,
    branchOff: () => (node.git("checkout", "-b", "topic"), commit()),
    status: async () => (await board.api("GET", `/projects/${slug}/findings`)).body.items.map(({ status }) => status),
  };
}

const PULL = { flags: ["--pr", "1"] };

describe("a known finding", () => {
  test("fails its own commit each time, no later one, and again when it returns", async () => {
    const { code, commit, status } = team();
    expect([await code(RACE), await code(RACE)]).toEqual([1, 1]);
    commit();
    expect(await code(RACE)).toBe(0);
    commit();
    expect([await code(NO_RACE), await status()]).toEqual([0, ["fixed"]]);
    commit();
    expect(await code(RACE)).toBe(1);
  });

  test.each([
    ["leak", "memcheck-leak", ["--leak-check", "full"]],
    ["race, under --error-exitcode,", RACE, ["--error-exitcode", "1"]],
  ])("that is a %s excuses no failing test, in the exit code, JUnit or the summary", async (_, log, flags) => {
    const { node, code, branchOff } = team();
    await code(log, { flags });
    branchOff();
    expect(await code(log, { flags })).toBe(0);
    const reports = ["--export", "junit=junit.xml", "--summary", "summary.md"];
    expect(await code(log, { flags: [...flags, ...reports], env: { STATUS: "1" } })).toBe(3);
    const read = (file: string) => readFileSync(join(node.cwd, file), "utf8");
    expect(junitCases(read("junit.xml"))[0].result).toBe("error");
    expect(read("summary.md")).not.toContain("No new findings");
  });

  test("that a rule suppresses excuses none either", async () => {
    const { node, code } = team();
    node.write(".raceboard-suppressions.yaml", "version: 1\nrules:\n  - { kind: shared-race, reason: harmless }\n");
    expect([await code(RACE), await code(RACE, { env: { STATUS: "1" } })]).toEqual([0, 3]);
  });

  test.each([
    ["destroys the context", "memcheck-overrun", ["./tests"], 3],
    ["uses up the print limit", "memcheck-flood", ["./tests"], 3],
    ["aborts the only test of its command", "memcheck-overrun", ["./tests", "--gtest_filter=Fft.Small"], 0],
    ["leaves the context alive", "memcheck-two-continue", ["./tests"], 0],
  ])("that %s", async (_, log, command, expected) => {
    const { code, branchOff } = team();
    await code(log, { command });
    branchOff();
    expect(await code(log, { ...PULL, command })).toBe(expected);
  });
});

test("a retry that misses its commit's race still fails, and says why", async () => {
  const { node, code, job, branchOff } = team();
  branchOff();
  expect(await code(RACE, PULL)).toBe(1);
  const retry = await job(NO_RACE, { flags: [...PULL.flags, "--export", "junit=junit.xml"] });
  expect(retry).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("an earlier run of this commit") });
  const cases = junitCases(readFileSync(join(node.cwd, "junit.xml"), "utf8"));
  expect(cases.filter(({ result }) => result === "failure")).toHaveLength(1);
});

test("a new finding fails JUnit, though a known one has its title and line", async () => {
  const { node, branchOff } = team();
  const read = (folder: string) =>
    `========= Uninitialized __global__ memory read of size 4 bytes\n=========     at fill(int*)+0x10 in ${folder}/k.cu:7\n========= \n`;
  async function resultsOf(...folders: string[]) {
    const input = `========= COMPUTE-SANITIZER\n${folders.map(read).join("")}========= ERROR SUMMARY: ${folders.length} errors\n`;
    await node.raceboard(["import", "--target", "t", "--export", "junit=junit.xml", "-"], { input });
    return junitCases(readFileSync(join(node.cwd, "junit.xml"), "utf8")).map(({ result }) => result);
  }
  await resultsOf("fft");
  branchOff();
  expect((await resultsOf("blas", "fft")).slice(1)).toEqual(["failure", "skipped"]);
});

describe("a finding is not fixed by a clean run", () => {
  test("of another folder's program of the same name", async () => {
    const { node, code, commit, status } = team();
    await code(RACE, { command: ["fft/tests"] });
    commit();
    await code(NO_RACE, { command: ["blas/tests"] });
    expect(await status()).toEqual(["open"]);
    await code(NO_RACE, { cwd: join(node.cwd, "fft") });
    expect(await status()).toEqual(["fixed"]);
  });

  test.each([
    ["test", { env: { GTEST_FILTER: "Fft.*" } }, { env: { GTEST_FILTER: "Blas.*" } }],
    ["kernel", { flags: ["--kernel-name", "kns=fft"] }, { flags: ["--kernel-name", "kns=blas"] }],
  ])("under another %s filter, but by one under its own", async (_, own, other) => {
    const { code, commit, status } = team();
    await code(RACE, own);
    commit();
    await code(NO_RACE, other);
    expect(await status()).toEqual(["open"]);
    await code(NO_RACE, own);
    expect(await status()).toEqual(["fixed"]);
  });

  test("of a commit that was never pushed, and the command says so", async () => {
    const { node, code, job, commit, status } = team();
    node.git("remote", "add", "origin", "https://git.example/team/waves.git");
    node.git("update-ref", "refs/remotes/origin/main", "HEAD");
    await code(RACE);
    commit();
    expect((await job(NO_RACE)).stderr).toContain("fixes nothing on main");
    expect(await status()).toEqual(["open"]);
  });
});

describe("a finding does not become known", () => {
  test("from a file that git does not track", async () => {
    const { node, code, branchOff } = team();
    node.write("draft.cu", "");
    await code(RACE);
    branchOff();
    expect(await code(RACE, PULL)).toBe(1);
  });

  test("from a copy outside git", async () => {
    const { node, code, branchOff } = team();
    await code(NO_RACE);
    branchOff();
    await code(RACE, { cwd: node.tmp, command: [join(node.cwd, "tests")], flags: ["--target", "tests"] });
    expect(await code(RACE, PULL)).toBe(1);
  });

  test("from a job that names main and checks out a pull request", async () => {
    const { node, code, commit, branchOff } = team();
    const GITHUB_SHA = node.git("rev-parse", "HEAD");
    branchOff();
    await code(RACE, { env: { GITHUB_ACTIONS: "true", GITHUB_REF: "refs/heads/main", GITHUB_SHA } });
    commit();
    expect(await code(RACE, PULL)).toBe(1);
  });
});

test("a finding stored under a former default name closes under the program's new one", async () => {
  const { node, code, commit, status } = team();
  node.sanitizer({ replay: RACE });
  await node.raceboard(["run", "--tool", "racecheck", "--", "fft/tests"], { env: { RACEBOARD_URL: "" } });
  const upload = node.lastUpload();
  const runs = upload.runs.map((run) => ({ ...run, target: "tests", named: undefined, formerTarget: undefined }));
  await board.api("PUT", `/projects/${upload.project}/uploads/${upload.id}`, { ...upload, proof: undefined, runs });
  commit();
  await code(NO_RACE, { command: ["blas/tests"] });
  expect(await status()).toEqual(["open"]);
  await code(NO_RACE, { command: ["fft/tests"] });
  expect(await status()).toEqual(["fixed"]);
});
