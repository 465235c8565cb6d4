import { readFileSync, renameSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { replay } from "@/agent/delivery/journal";
import { EMPTY_SHARD } from "@/core/schema/upload";
import { FAULTY, fleetNode, HOST_ONLY, outcomes } from "../support/fleet";
import { isAlive } from "../support/node";

const PATIENCE = { timeout: 60_000 };

describe("a list of targets", () => {
  test("makes one upload, one exit code and one export, and shows the output of failures alone", async () => {
    const node = fleetNode();
    const lines = [
      "# comment",
      "sh -c 'echo chatter'",
      "",
      `bad: ${FAULTY} true`,
      "wrong: sh -c 'echo off by 3; exit 4'",
    ];
    const { exitCode, stderr, all } = await node.list([...lines, "./absent"], ["--export", "junit=all.xml"]);
    expect(exitCode).toBe(1);
    expect(node.uploads()).toHaveLength(1);
    expect(outcomes(node.lastUpload().runs)).toEqual({
      "sh -c 'echo chatter'": "clean",
      bad: "findings",
      wrong: "program-failed",
      absent: "program-missing",
    });
    expect(stderr).toContain("  | off by 3");
    expect(all).not.toMatch(/^( {2}\| )?chatter/m);
    expect(stderr).toContain("4 targets: 1 clean, 1 with findings, 2 incomplete.");
    expect(readFileSync(join(node.cwd, "all.xml"), "utf8")).toContain('name="Runs" tests="4"');
  });

  test("in YAML gives a target its directory, environment, time-out and number of GPUs", async () => {
    const node = fleetNode();
    node.write("sub/show", '#!/bin/sh\nnote-gpu "$SIZE"\necho shown', 0o755);
    const show = "- { command: [./show], directory: sub, env: { SIZE: 5 }, gpus: 2 }";
    node.write("list.yaml", `${show}\n- { name: slow, command: sleep 600, timeout: 0.2s }`);
    const { exitCode, stdout } = await node.raceboard(["run", "--targets", "list.yaml", "--show-output", "all"]);
    expect(exitCode).toBe(3);
    expect(stdout).toBe("==> sub/show under memcheck <==\nshown");
    expect(node.journal()).toEqual(["5 on 0,1"]);
    expect(outcomes(node.lastUpload().runs)).toEqual({ "sub/show": "clean", slow: "timed-out" });
    expect(node.lastRun()).toMatchObject({ directory: "sub", machine: { gpuUuid: "GPU-000,GPU-111" } });
  });

  test("in YAML keeps arguments and variables that look like numbers as they are written", async () => {
    const node = fleetNode();
    const words = "{ command: [note, 1.10, 007, 0x10, 1e3, null, True], serial: true }";
    const list = node.write(
      "list.yaml",
      `- ${words}\n- { command: [sh, -c, note $V], env: { V: 1.10 }, serial: false }`,
    );
    expect((await node.raceboard(["run", "--targets", list])).exitCode).toBe(0);
    expect(node.journal()).toEqual(["1.10 007 0x10 1e3 null True", "1.10"]);
    node.write("list.yaml", "- { command: note, gpus: 1.5 }");
    expect((await node.raceboard(["run", "--targets", list])).stderr).toContain("gpus: expected a whole number");
  });

  test("is checked without a shell, and skips nothing as host-only, where the tool follows no children", async () => {
    const node = fleetNode();
    node.sanitizer();
    const args = ["--skip-host-only", "--target-processes", "application-only"];
    expect((await node.list([`up: ${HOST_ONLY} true`, "gpu: true"], args)).exitCode).toBe(3);
    expect(outcomes(node.lastUpload().runs)).toEqual({ up: "not-instrumented", gpu: "clean" });
    expect(node.lastCall()).not.toContain(" -c ");
  });

  test.each(["srun -n 2 true", "sh -c 'srun true'", "mpirun -f hosts true"])(
    "does not skip %s as host-only, since the tool cannot follow it",
    async (command) => {
      const node = fleetNode();
      for (const launcher of ["srun", "mpirun"]) node.program(launcher, "true");
      const lines = [`far: ${HOST_ONLY} ${command}`, `near: ${HOST_ONLY} mpirun -n 2 /bin/true -H flux`, "gpu: true"];
      const { exitCode, stderr } = await node.list(lines, ["--skip-host-only"]);
      expect([exitCode, stderr]).toEqual([3, expect.stringContaining("--skip-host-only did not skip far")]);
      expect(outcomes(node.lastUpload().runs)).toEqual({ far: "not-instrumented", gpu: "clean" });
    },
  );

  test("skips under CuSan only what another tool has found to be host-only", async () => {
    const node = fleetNode();
    const args = ["--skip-host-only", "--tool", "cusan,memcheck"];
    expect((await node.list([`host: ${HOST_ONLY} true`, "built-by-nvcc: true"], args)).exitCode).toBe(3);
    expect(node.lastUpload()).toMatchObject({
      skipped: ["memcheck", "cusan"].map((tool) => ({ target: "host", tool })),
      runs: [{ reasons: [] }, { target: "built-by-nvcc", tool: "cusan", reasons: [{ code: "not-instrumented" }] }],
    });
  });

  test.each([
    [["# nothing"], [], "names no target"],
    [["note a", "a/test", "./a/test"], [], 'targets.txt:2 is also called "a/test"'],
    [["note a", "./app > log"], [], 'targets.txt:2: no shell reads the ">"'],
    [["note a"], ["--label-regex", "gpu"], "--label-regex needs --ctest"],
    [["note a"], ["--", "true"], "not both"],
  ])("%j with %j is refused before anything runs", async (lines, args, message) => {
    const node = fleetNode();
    expect(await node.list(lines, args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
    expect([...node.journal(), ...node.spooled()]).toEqual([]);
  });
});

describe("a node's GPUs", () => {
  test("run a target each at once, inside the grant, and each run records its own", async () => {
    const node = fleetNode(["NVIDIA T4", "NVIDIA A100", "NVIDIA H200"]);
    const lines = ["a: sh -c 'note-gpu a; await \"c on\"'", "b: note-gpu b", "c: note-gpu c"];
    const { exitCode } = await node.list(lines, [], { CUDA_VISIBLE_DEVICES: "GPU-22,1" });
    expect(exitCode).toBe(0);
    expect(node.journal().sort()).toEqual(["a on GPU-22", "b on 1", "c on 1"]);
    const models = node.lastUpload().runs.map(({ machine }) => `${machine.gpu} ${machine.gpuUuid}`);
    expect(models).toEqual(["NVIDIA H200 GPU-222", "NVIDIA A100 GPU-111", "NVIDIA A100 GPU-111"]);
  });

  test("are known under a driver too old to tell their compute capability", async () => {
    const node = fleetNode();
    node.program(
      "nvidia-smi",
      "case $1 in *compute_cap*) exit 2;; --query*) echo '0, GPU-0, Tesla V100, 470.82';; esac",
    );
    await node.list(["note-gpu a"]);
    expect(node.journal()).toEqual(["a on 0"]);
    expect(node.lastRun().machine).toMatchObject({ gpu: "Tesla V100", driver: "470.82" });
  });

  test("count one for each MIG instance", async () => {
    const instance = (n: number) => `  MIG 3g.40gb     Device  ${n}: (UUID: MIG-${n}a)`;
    const node = fleetNode(["NVIDIA H100"], `GPU 0: NVIDIA H100 (UUID: GPU-000)\n${instance(0)}\n${instance(1)}`);
    await node.list(["note-gpu a", "note-gpu b"]);
    expect(node.journal().sort()).toEqual(["a on MIG-0a", "b on MIG-1a"]);
    expect(node.lastRun().machine).toMatchObject({ gpu: "NVIDIA H100", gpuUuid: "MIG-0a" });
  });
});

describe("a list that is stopped", () => {
  const LINES = [`bad: ${FAULTY} true`, "good: true", "hangs: sh -c 'note $$; exec sleep 600'", "last: true"];

  test.each(["SIGINT", "SIGTERM"] as const)(
    "by %s keeps what has finished, and calls nothing else clean",
    async (signal) => {
      const node = fleetNode(["NVIDIA H100"]);
      const agent = node.raceboard(["run", "--targets", node.write("list", LINES.join("\n"))]);
      await expect.poll(node.journal, PATIENCE).toHaveLength(1);
      agent.kill(signal);
      const { exitCode, stderr } = await agent;
      expect(exitCode).toBe(1);
      expect(stderr).toContain("1 incomplete, 1 never ran");
      expect(isAlive(Number(node.journal()[0]))).toBe(false);
      expect(node.spooled()).toHaveLength(1);
      const expected = { bad: "findings", good: "clean", hangs: "interrupted", last: "interrupted" };
      expect(outcomes(node.lastUpload().runs)).toEqual(expected);
    },
  );

  test.each(["this", "another"])(
    "by SIGKILL on %s host leaves a checkpoint, taken once it is surely dead",
    async (host) => {
      const node = fleetNode(["NVIDIA H100"]);
      const agent = node.raceboard(["run", "--targets", node.write("list", LINES.join("\n"))], { detached: true });
      const file = () =>
        join(
          node.spool,
          node.spooled().find((name) => name.endsWith(".checkpoint"))!,
        );
      const saved = () => outcomes(replay(readFileSync(file())).runs);
      const upload = async () => (await node.raceboard(["upload"])).stderr;
      const expected = { bad: "findings", good: "clean", hangs: "interrupted", last: "interrupted" };
      await expect.poll(saved, PATIENCE).toEqual(expected);
      const whileAlive = await upload();
      process.kill(-agent.pid!, "SIGKILL");
      await agent;
      expect(whileAlive).toContain("may still be running");

      if (host === "another") {
        renameSync(file(), file().replace(/\.[0-9a-f]{16}_/, ".0123456789abcdef_"));
        expect(await upload()).toContain("may still be running");
        utimesSync(file(), 0, 0);
      }
      expect(await upload()).toContain("no board");
      expect(node.spooled()).toEqual([expect.stringMatching(/\.json\.gz$/)]);
      expect(outcomes(node.lastUpload().runs)).toEqual(expected);
    },
  );
});

describe("shards", () => {
  test("of a Kubernetes Job divide the list, and one with nothing still reports", async () => {
    const node = fleetNode();
    for (const index of ["0", "1", "2"]) {
      const env = { JOB_COMPLETION_INDEX: index, RACEBOARD_SHARD_COUNT: "3", KUBERNETES_SERVICE_HOST: "127.0.0.1" };
      expect((await node.list(["b: true", "a: true"], [], env)).exitCode).toBe(0);
    }
    expect(node.uploads()).toMatchObject(
      ["a", "b", EMPTY_SHARD].map((target, i) => ({
        listShard: { index: i + 1, count: 3 },
        node: { name: "containers on GPU-000" },
        runs: [{ target, tool: "memcheck", reasons: [] }],
      })),
    );
    expect(node.lastUpload()).not.toHaveProperty("shard");
  });

  test("of host-only tests pass only where a GPU is listed, whatever CUDA_VISIBLE_DEVICES says", async () => {
    const lines = [`a: ${HOST_ONLY} true`, "b: true"];
    const run = (node, ...args) => node.list(lines, ["--shard", "1/2", ...args], { CUDA_VISIBLE_DEVICES: "0" });
    const [working, broken] = [fleetNode(), fleetNode([])];
    expect((await run(working, "--skip-host-only")).exitCode).toBe(0);
    expect(working.lastUpload()).toMatchObject({ skipped: [{ target: "a", tool: "memcheck" }] });
    expect((await run(broken, "--skip-host-only")).exitCode).toBe(3);
    expect(outcomes(broken.lastUpload().runs)).toEqual({ a: "not-instrumented" });
    const hidden = await working.list(lines, ["--shard", "1/2", "--skip-host-only"], { CUDA_VISIBLE_DEVICES: "" });
    expect(hidden.exitCode).toBe(3);
    const { stderr } = await run(broken);
    expect(stderr).toContain("raceboard doctor");
    expect(stderr).not.toContain("--skip-host-only");
  });

  test("stay a label for a single command, with no default", async () => {
    const node = fleetNode();
    const env = { CI_NODE_INDEX: "1", CI_NODE_TOTAL: "2" };
    await node.raceboard(["run", "--", "note", "a"], { env });
    await node.raceboard(["run", "--shard", "2/4", "--", "note", "b"], { env });
    expect(node.journal()).toEqual(["a", "b"]);
    expect(node.uploads().map(({ shard, listShard }) => [shard?.index, listShard])).toEqual([
      [undefined, undefined],
      [2, undefined],
    ]);
  });
});
