// What the agent does about a bug that floods the print limit, and about initcheck's false alarms.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fleetNode } from "./support/fleet";

/** Any library that every process can load. */
const HARMLESS = /\/\S+\/libm\.so\.6/.exec(readFileSync("/proc/self/maps", "utf8"))![0];

/** A Hopper node, whose program has the tool print each "KERNEL COUNT" that it is given. */
function hopper({ canBuild = true, ranks = 1 } = {}) {
  const node = fleetNode(["NVIDIA H100"]);
  node.sanitizer({ lagMs: 1 });
  node.link("flock", "ldd");
  if (canBuild) node.program("g++", "echo g++ 13");
  node.program("make", `/bin/mkdir -p out; cat ${HARMLESS} >out/libCusanInitcheck.so`);
  node.write(join(node.toolkit, "include/cuda.h"), "");
  node.program(
    "app",
    'note launch; echo "got $(cat)."; for each; do echo "${each% *} main ${each#* }" >>"$STAND_IN_QUEUE"; done' +
      '; case $* in *endless*) [ "$CUSAN_MARKED" ] || sleep 600;; esac',
  );
  return async (options: string[], ...reports: string[]) => {
    const args = ["run", "--print-limit", "20", ...options, "--", "app", ...reports];
    const launch = (rank: number) =>
      node.raceboard(args, {
        input: "input",
        env: { OMPI_COMM_WORLD_RANK: `${rank}`, OMPI_COMM_WORLD_SIZE: `${ranks}` },
      });
    const [{ exitCode, stdout, all }] = await Promise.all(Array.from({ length: ranks }, (_, rank) => launch(rank)));
    const run = node.lastRun();
    const kinds = run.sites.map(({ report }) => `${report.stacks[0].frames[0].function} ${report.kind}`);
    return { exitCode, stdout, all, run, kinds, node, codes: run.reasons.map(({ code }) => code) };
  };
}

describe("behind a flood", () => {
  test("memcheck goes on without the kernels, the output comes once, and the run stays incomplete", async () => {
    const found = await hopper()([], "fill 50", "scan 50", "sort 1");
    expect(found.kinds).toEqual(["fill", "scan", "sort"].map((kernel) => `${kernel}(int *) out-of-bounds`));
    expect(found.node.lastCall()).toContain("--kernel-name-exclude kns=4fill --kernel-name-exclude kns=4scan");
    expect(found.stdout).toBe("got input.");
    expect(found.codes).toContain("reports-missing");
    expect(found.run.reproduce).not.toContain("--kernel-name-exclude");
    expect(found.run.filtered).toBe(false);
  });

  test("initcheck suppresses the reports, and keeps the user's own records", async () => {
    const run = hopper({ canBuild: false });
    const record = "<record><kind>Initcheck</kind><where><func>known</func></where></record>";
    const own = (await run([])).node.write("own.xml", `<ComputeSanitizerOutput>${record}</ComputeSanitizerOutput>`);
    const found = await run(["--tool", "initcheck", "--suppressions", own], "fill 50", "known 1", "sort 1");
    expect(found.kinds).toEqual(["fill(int *) uninitialized-read", "sort(int *) uninitialized-read"]);
    expect(found.node.lastCall()).not.toContain("--kernel-name-exclude");
  });
});

describe("initcheck's reports after tensor copies", () => {
  const INITCHECK = ["--tool", "initcheck"];

  test("are labelled and gate nothing", async () => {
    const found = await hopper()(INITCHECK, "tensor 19");
    expect(found.kinds).toEqual(["tensor(int *) tensor-copy-alarm"]);
    expect(found.all).toContain("• False alarm after a tensor copy in tensor");
    expect([found.exitCode, found.codes, found.stdout]).toEqual([0, [], "got input."]);
  });

  test("are not waited for, once there are many", async () => {
    const found = await hopper()(INITCHECK, "tensorendless 50");
    expect(found.kinds).toEqual(["tensorendless(int *) tensor-copy-alarm"]);
    expect([found.exitCode, found.codes, found.stdout]).toEqual([0, [], "got input.\ngot input."]);
  });

  test("hide no true report", async () => {
    const found = await hopper()(INITCHECK, "early 1", "tensor 50", "late 1");
    expect(found.kinds.toSorted()).toEqual([
      "early(int *) uninitialized-read",
      "late(int *) uninitialized-read",
      "tensor(int *) tensor-copy-alarm",
    ]);
    expect(found.run.sites.map(({ count }) => count)).toEqual([1, 1, 19]);
    expect(found.exitCode).toBe(1);
  });

  test("gate where they cannot be told from true ones, and the run says why", async () => {
    const found = await hopper({ canBuild: false })(INITCHECK, "tensor 1");
    expect([found.exitCode, found.kinds]).toEqual([1, ["tensor(int *) uninitialized-read"]]);
    expect(found.run.notes.join()).toMatch(/does not see tensor copies.*g\+\+ is not on PATH/);
  });

  test("do not come in a rank with its own agent, which has the marks from its start", async () => {
    const found = await hopper({ ranks: 2 })(INITCHECK, "tensor 1", "late 1");
    expect([found.kinds, found.node.journal()]).toEqual([["late(int *) uninitialized-read"], ["launch", "launch"]]);
    expect(found.run.notes.join()).toContain("was marked as written");
    const without = await hopper({ ranks: 2, canBuild: false })(INITCHECK, "tensor 1");
    expect(without.kinds).toEqual(["tensor(int *) uninitialized-read"]);
    expect(without.run.notes.join()).toMatch(/does not see tensor copies.*g\+\+ is not on PATH/);
  });

  test("cost a clean program no second launch", async () => {
    expect((await hopper()(INITCHECK)).node.journal()).toEqual(["launch"]);
  });
});
