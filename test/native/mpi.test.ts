// The rules of MPI are tested by the labelled programs in test/programs/mpi. These are the ways in, and what comes out.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, test } from "vitest";
import { packageRoot } from "@/agent/shared/paths";
import { describeWith } from "../support/needs";
import { buildPlain, buildProgram, PREFIX } from "./harness/build";
import { standInEnv } from "./harness/stand-in";
import { readProgram } from "./harness/labels";
import { mpirun } from "./harness/mpi";
import { detect, runProgram } from "./harness/run";
import { workspace } from "./wrappers/workspace";

const example = readProgram("mpi/kernel-then-send");
const EXAMPLE_REPORT = /by main thread \(MPI_Send\)[^]*by default stream \(kernel squares, argument 1\)/;
const PRELOAD = `LD_PRELOAD=${join(PREFIX, "lib", "libCusanMPIInterceptor.so")}`;

async function flagsOf(compiler: string) {
  return (await execa(compiler, ["-showme"])).stdout.split(" ").slice(1);
}

async function byHand([file, ...args]: string[]) {
  return execa(file, args, { env: await standInEnv(), reject: false });
}

async function runRacy(name: string) {
  return runProgram(readProgram(name), "racy", await standInEnv());
}

describeWith(["clang", "CUDA", "MPI"], "checking MPI", () => {
  beforeAll(async () => void (await standInEnv()));

  test("a .c file built by cusan-mpicc -x cuda, run by hand, prints its race alone and fails", async () => {
    const { folder, run } = workspace();
    copyFileSync(example.source, join(folder, "example.c"));
    await run`cusan-mpicc -O2 -x cuda example.c -o example`;
    const { stderr, exitCode } = await byHand([...mpirun(2), join(folder, "example")]);
    expect(stderr).toMatch(EXAMPLE_REPORT);
    expect(stderr.match(/WARNING/g)).toHaveLength(1);
    expect(exitCode).toBe(66);
  });

  test("a program linked without the interceptor says so, and is checked once that is preloaded", async () => {
    const { folder, run } = workspace();
    await run("cusan-clang++", [example.source, ...(await flagsOf("mpic++")), "-o", "example"]);
    const command = [...mpirun(2), join(folder, "example")];
    const unchecked = await detect(command, await standInEnv());
    expect(unchecked.sites, unchecked.output).toEqual([]);
    expect(unchecked.reasons).toEqual([
      { code: "not-instrumented", message: expect.stringContaining("MPI's calls were not checked") },
    ]);
    const preloaded = await detect(["env", PRELOAD, ...command], await standInEnv());
    expect(preloaded.output).toMatch(EXAMPLE_REPORT);
    expect(preloaded.sites).toHaveLength(1);
    expect([...preloaded.notes, ...preloaded.reasons]).toEqual([]);
  });

  test("cusan-mpic++ with CUSAN_WRAPPER=OFF builds a plain program, which the preload leaves alone", async () => {
    const { folder, run } = workspace(PREFIX, { CUSAN_WRAPPER: "OFF" });
    await run`cusan-mpic++ ${example.source} -o example`;
    const { stderr, exitCode } = await byHand([...mpirun(2), "env", PRELOAD, join(folder, "example")]);
    expect({ stderr, exitCode }).toEqual({ stderr: "", exitCode: 0 });
  });

  test("an error that MPI treats as fatal ends the program as it would without CuSan", async () => {
    const { folder, run } = workspace();
    const input = "#include <mpi.h>\nint main() { MPI_Init(0, 0); MPI_Send(0, 0, MPI_INT, 5, 0, MPI_COMM_WORLD); }";
    await run({ input })`cusan-mpicc -x c - -o invalid-rank`;
    const { stderr, exitCode } = await byHand([...mpirun(1), join(folder, "invalid-rank")]);
    const MPI_ERR_RANK = 6;
    expect(exitCode).toBe(MPI_ERR_RANK);
    expect(stderr).not.toContain("ThreadSanitizer");
  });

  test("raceboard run merges the ranks' reports of one race into one finding", async () => {
    const program = readProgram("mpi/kernel-during-receive");
    const { folder, run } = workspace();
    const raceboard = [join(packageRoot(), "bin", "raceboard.js"), "run", "--tool", "cusan", "--"];
    const env = { ...(await standInEnv()), XDG_STATE_HOME: folder, RACEBOARD_URL: "" };
    const command = [...raceboard, ...program.launcher, await buildProgram(program)];
    const { all, exitCode } = await run(process.execPath, command, { env, all: true, reject: false });
    expect(exitCode, all).toBe(1);
    expect(all).toMatch(/\b1 (new )?finding\b/);
    const { sites, counters } = await runRacy(program.name);
    expect(sites.map(({ count }) => count)).toEqual([2]);
    expect(counters).toMatchObject({ processes: 2, callsNotUnderstood: 0 });
  });

  test("a report names the wait that is missing, once for each rank that races", async () => {
    const request = await runRacy("mpi/copy-during-receive");
    expect(request.output).toMatch(/by MPI request \(MPI_Irecv\)[^]*Hint: Complete the request with MPI_Wait/);
    expect(request.counters?.reports).toBe(2);
    const stream = await runRacy("mpi/send-during-copy");
    expect(stream.output).toMatch(/Hint: .*cudaStreamSynchronize/);
    expect(stream.counters?.reports).toBe(1);
  });

  test("two requests race in device, pinned and pageable memory alike", async () => {
    expect((await runRacy("mpi/request-against-request")).counters?.reports).toBe(2 * 3);
  });

  test("no failed test completes a request", async () => {
    expect((await runRacy("mpi/failed-test")).counters?.reports).toBe(2 * 5);
  });

  test("what is not modelled is counted and named", async () => {
    const { notes, counters } = await runRacy("mpi/not-modelled");
    expect(notes.map((note) => note.split(" ")[0])).toEqual(["MPI_Put", "MPI_Request_free", "MPI_Bcast"]);
    expect(counters?.callsNotUnderstood).toBe(2 * 3);
  });

  test("a datatype's bytes are those that MPI writes, for random nested types", async () => {
    const sources = [
      "test/native/mpi_datatypes.cpp",
      "native/runtime/mpi/datatypes.cpp",
      "native/runtime/mpi/layout.cpp",
    ];
    const program = await buildPlain(
      "mpi_datatypes",
      sources.map((source) => join(packageRoot(), source)),
      ["-DOMPI_SKIP_MPICXX", ...(await flagsOf("mpicc"))],
    );
    expect((await byHand([...mpirun(1), program])).stdout).toBe("2000 of 2000 agree");
  });
});
