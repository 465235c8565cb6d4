import { spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import type { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import { execa } from "execa";
import { expect, test } from "vitest";
import { describeWith } from "@/test/support/needs";
import { FAULTY, fleetNode, outcomes } from "../support/fleet";
import { mpiNode } from "../support/mpi";
import { CLI } from "../support/node";

const SUMS = ["rank 0 sum 3", "rank 1 sum 3"];

function mpirun({ cwd, env }: ReturnType<typeof mpiNode>, ...command: string[]) {
  return execa("mpirun", ["-n", "2", ...command], { cwd, env, extendEnv: false, reject: false, stdin: "ignore" });
}

describeWith(["MPI"], "with Open MPI", () => {
  test("the agent runs mpirun, as a command and as a target", async () => {
    const node = mpiNode();
    expect((await node.raceboard(["run", "--", "mpirun", "-n", "2", "rank-sum"])).exitCode).toBe(0);
    expect((await node.list(["mpirun -n 2 rank-sum"])).exitCode).toBe(0);
    expect(node.journal().sort()).toEqual([...SUMS, ...SUMS].sort());
    expect(node.uploads().map(({ runs }) => outcomes(runs))).toEqual(
      Array(2).fill({ "mpirun -n 2 rank-sum": "clean" }),
    );
  });

  test("mpirun runs an agent a rank, and one's finding costs the slower one neither its result nor its export", async () => {
    const node = mpiNode();
    node.program("solver", 'rank-sum && if [ "$OMPI_COMM_WORLD_RANK" = 1 ]; then sleep 4; fi');
    const first = `[ "$OMPI_COMM_WORLD_RANK" = 0 ] && export ${FAULTY}`;
    const { exitCode } = await mpirun(
      node,
      "sh",
      "-c",
      `${first}; exec raceboard run --export junit=out.xml -- solver`,
    );
    expect([exitCode, node.journal().sort()]).toEqual([1, SUMS]);
    expect(
      node
        .uploads()
        .map(({ runs }) => outcomes(runs).solver)
        .sort(),
    ).toEqual(["clean", "findings"]);
    expect(readdirSync(node.cwd).sort()).toEqual(["out.rank1.xml", "out.xml"]);
  });

  test("ranks divide a list and the node's GPUs", async () => {
    const node = mpiNode();
    node.write("list", ["a", "b", "c"].map((name) => `note-gpu ${name}`).join("\n"));
    expect((await mpirun(node, "raceboard", "run", "--targets", "list")).exitCode).toBe(0);
    expect(node.journal().sort()).toEqual(["a on 0", "b on 1", "c on 0"]);
    expect(
      node
        .uploads()
        .map(({ listShard }) => listShard?.index)
        .sort(),
    ).toEqual([1, 2]);
  });
});

test("the socket that a launcher names in PMI_FD reaches the program", async () => {
  const { cwd, env } = fleetNode();
  const program = ["node", "-e", "fs.writeSync(12, 'cmd=init')"];
  const stdio = [...Array<"ignore">(12).fill("ignore"), "pipe" as const];
  const options = { cwd, env: { ...env, PMI_FD: "12" } as unknown as NodeJS.ProcessEnv, stdio };
  const agent = spawn(process.execPath, [CLI, "run", "--", ...program], options);
  expect(await text(agent.stdio.at(-1) as Duplex)).toBe("cmd=init");
});
