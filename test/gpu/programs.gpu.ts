// The labelled programs on a real GPU: this machine's, or by way of an archive, another's. See CONTRIBUTING.md.
import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, describe, expect, test } from "vitest";
import { toolchain } from "../native/harness/build";
import { programsFor, type Program } from "../native/harness/labels";
import { runProgram, testPrograms } from "../native/harness/run";
import { describeWith, findProgram } from "../support/needs";
import { cudaAwareMpi, MPI_INSTALL } from "./mpi";
import { pack, readResult } from "./pack";
import { GROUPS, testGroup } from "./unmodified";

const { CUSAN_PACK, CUSAN_RESULTS, CUSAN_REPEAT } = process.env;
// kernels.gpu.ts runs the others.
const programs = programsFor("gpu").filter(({ name }) => !name.startsWith("kernels/"));

const testAll = (chosen: Program[], run: Parameters<typeof testPrograms>[2]) =>
  testPrograms(chosen, { rebuilt: true, observed: true }, run);

if (CUSAN_RESULTS) {
  // run.sh numbers its runs, and unmodified.sh names each after its group.
  describe.each(readdirSync(CUSAN_RESULTS).filter((run) => /\d$/.test(run)))("as run in %s", (run) => {
    const folder = join(CUSAN_RESULTS, run);
    if (/^\d+$/.test(run)) testAll(programs, (program, variant) => readResult(folder, program, variant));
    else testGroup(run.replace(/-\d+$/, ""), folder);
  });
} else if (CUSAN_PACK) {
  describeWith(["clang", "CUDA"], "packing", () => {
    test(`writes ${programs.length} programs to ${CUSAN_PACK}`, { timeout: 3_600_000 }, async () => {
      await pack(programs, CUSAN_PACK);
      expect(existsSync(CUSAN_PACK)).toBe(true);
    });
  });
} else if (findProgram(["nvidia-smi"])) {
  const mpi = await cudaAwareMpi();
  if (!mpi) test.skip(`the labelled MPI programs: need a CUDA-aware Open MPI (${MPI_INSTALL})`);
  const runnable = programs.filter(({ ranks }) => ranks === 0 || mpi);
  for (let run = 1; run <= Number(CUSAN_REPEAT ?? 1); run++) {
    describeWith(["clang", "CUDA"], `the labelled programs, on the GPU, run ${run}`, () => {
      beforeAll(async () => void (await toolchain()));
      testAll(runnable, (program, variant) => runProgram(program, variant, program.ranks > 0 ? mpi : {}));
    });
    describe.each(GROUPS.filter((group) => group !== "mpi" || mpi))(`unmodified, run ${run}: %s`, (group) => {
      const results = mkdtempSync(join(tmpdir(), "cusan-results-"));
      beforeAll(async () => {
        await execa(join(import.meta.dirname, "unmodified.sh"), [results, group], {
          env: { CUSAN_REPEAT: "1" },
          stdio: "inherit",
          reject: false,
        });
        return () => rmSync(results, { recursive: true });
      });
      testGroup(group, join(results, `${group}-1`));
    });
  }
} else {
  test.skip("the labelled programs: need an NVIDIA GPU, or CUSAN_PACK=FILE to pack them for one");
}
