import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { describeWith } from "@/test/support/needs";
import { FAULTY, fleetNode, outcomes } from "../support/fleet";
import { mpiNode } from "../support/mpi";
import { startSlurm } from "../support/slurm";

const example = (name: string) => join(import.meta.dirname, "../../../examples/slurm", name);
const FOUR_GPUS = Array<string>(4).fill("NVIDIA H100");
const PATIENCE = { timeout: 90_000, interval: 250 };

describeWith(["Slurm", "CMake", "MPI"], "on a real Slurm", () => {
  let slurm: Awaited<ReturnType<typeof startSlurm>>;
  beforeAll(async () => void (slurm = await startSlurm()));
  afterAll(() => slurm?.stop());

  const logsOf = ({ cwd }: { cwd: string }) =>
    readdirSync(cwd)
      .flatMap((name) => (name.endsWith(".log") ? readFileSync(join(cwd, name), "utf8") : []))
      .join("");

  function project(scripts: Record<string, string>) {
    const node = fleetNode(FOUR_GPUS);
    const tests = Object.entries(scripts).map(([name, body]) => `add_test(NAME ${name} COMMAND sh -c [[${body}]])\n`);
    node.cmake(`${tests.join("")}set_tests_properties(a PROPERTIES ENVIRONMENT ${FAULTY})`);
    node.link("sbatch");
    return node;
  }

  test("the example's array runs each test once, on its job's own GPUs, and fails for the finding", async () => {
    const names = [..."abcdef"];
    const node = project(
      Object.fromEntries(names.map((name) => [name, `note ${name} $CUDA_VISIBLE_DEVICES $SLURM_JOB_GPUS`])),
    );
    const { exitCode, all } = await slurm.run(["sbatch", "--wait", example("sanitize.sbatch"), "build"], node);
    expect(exitCode, all + logsOf(node)).toBe(1);
    const noted = node.journal().map((line) => line.split(" "));
    expect(noted.map(([name]) => name).sort()).toEqual(names);
    for (const [, used, granted] of noted) expect(granted.split(",")).toContain(used);
    expect(
      node
        .uploads()
        .map(({ listShard }) => `${listShard?.index}/${listShard?.count}`)
        .sort(),
    ).toEqual(["1/4", "2/4", "3/4", "4/4"]);
    expect(outcomes(node.uploads().flatMap(({ runs }) => runs))).toMatchObject({ a: "findings", f: "clean" });
    expect(readdirSync(node.cwd).filter((name) => name.endsWith(".xml"))).toHaveLength(4);
  });

  test("an array with a step covers the list, and one with a gap is refused", async () => {
    const node = project({ a: "note a", b: "note b" });
    const submit = (array: string) =>
      slurm.run(["sbatch", "--wait", `--array=${array}`, example("sanitize.sbatch"), "build"], node);
    await submit("5-8:3");
    expect(node.journal().sort(), logsOf(node)).toEqual(["a", "b"]);
    expect((await submit("1,2,5")).exitCode).toBe(2);
    expect(node.journal()).toHaveLength(2);
  });

  test("scancel loses no finished result", async () => {
    const node = project({ a: "true", b: "note b; exec sleep 600", c: "note c" });
    node.link("scancel");
    const job = await slurm.run(
      ["sbatch", "--parsable", "--array=0", "--gres=gpu:1", example("sanitize.sbatch"), "build"],
      node,
    );
    await expect.poll(node.journal, PATIENCE).toEqual(["b"]);
    await slurm.run(["scancel", String(job.stdout)], node);
    await expect.poll(() => logsOf(node), PATIENCE).toContain("1 never ran");
    expect(outcomes(node.lastUpload().runs)).toEqual({
      a: "findings",
      b: expect.stringMatching(/interrupted|crashed/),
      c: "interrupted",
    });
  });

  test("the MPI example has an agent for each rank, and the ranks find each other", async () => {
    const node = mpiNode(FOUR_GPUS);
    node.link("sbatch", "srun");
    node.env.SLURM_MPI_TYPE = "pmix";
    const { exitCode, all } = await slurm.run(["sbatch", "--wait", example("mpi.sbatch"), "rank-sum"], node);
    expect(exitCode, all + logsOf(node)).toBe(0);
    expect(new Set(node.journal())).toEqual(new Set(["rank 0 sum 3", "rank 1 sum 3"]));
    const runs = node.uploads().map(({ runs: [{ tool, machine }] }) => `${tool} ${machine.gpuUuid}`);
    expect(runs.sort()).toEqual(["memcheck GPU-000", "memcheck GPU-111", "racecheck GPU-000", "racecheck GPU-111"]);
  });

  test("srun's PMI-2 answers a program through the agent", async () => {
    const node = fleetNode(FOUR_GPUS);
    node.link("srun");
    const greet =
      'echo "cmd=init pmi_version=2 pmi_subversion=0" >&"$PMI_FD"; read -r answer <&"$PMI_FD"; note "$answer"';
    const { all } = await slurm.run(
      ["srun", "--mpi=pmi2", "-n", "2", "raceboard", "run", "--", "/bin/bash", "-c", greet],
      node,
    );
    expect(node.journal(), all).toEqual(Array(2).fill(expect.stringContaining("cmd=response_to_init rc=0")));
  });
});
