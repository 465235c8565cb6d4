import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { execa } from "execa";
import { findBuildTools } from "@/agent/run/cusan/build-tools";
import { provideLibrary } from "@/agent/run/cusan/libraries";
import { shellQuote } from "@/core/base/shell";
import { buildProgram, toolchain } from "../native/harness/build";
import type { Program, Variant } from "../native/harness/labels";
import { collectRecords, scratchFolder, type Outcome } from "../native/harness/run";
import { copyMpi, MPI_HOME } from "./mpi";

/** An archive that needs nothing of a node but the driver, bash and addr2line. */
export async function pack(programs: Program[], archive: string) {
  const scratch = scratchFolder();
  const add = (file: string, path: string) => {
    const target = join(scratch, "cusan-tests", path);
    mkdirSync(dirname(target), { recursive: true });
    copyFileSync(file, target);
  };
  const { cudart } = await toolchain();
  add(cudart, join("lib", basename(cudart)));
  const tools = await findBuildTools({ command: [], environment: process.env });
  const observer = await provideLibrary("observer", tools);
  if (typeof observer !== "string") throw new Error(`${observer.cause}. ${observer.fix}`);
  for (const file of [observer, join(tools.sanitizer!, "libsanitizer-public.so")])
    add(file, join("lib", basename(file)));
  add(join(import.meta.dirname, "run.sh"), "run.sh");
  if (MPI_HOME && programs.some(({ ranks }) => ranks > 0)) copyMpi(MPI_HOME, join(scratch, "cusan-tests", "mpi"));
  for (const program of programs) add(await buildProgram(program), join("bin", program.name));
  const cases = programs.flatMap(({ name, variants, launcher }) =>
    variants.map((variant) => `${shellQuote(["run_case", name, variant, ...launcher])}\n`),
  );
  writeFileSync(join(scratch, "cusan-tests", "cases.sh"), cases.join(""));
  mkdirSync(dirname(resolve(archive)), { recursive: true });
  // Every program holds the same runtimes, so in one block each costs little more than its own code.
  const env = { XZ_OPT: "--threads=1 --lzma2=preset=1,dict=32MiB,nice=273" };
  await execa("tar", ["-cJf", resolve(archive), "-C", scratch, "cusan-tests"], { env });
}

/** What run.sh or unmodified.sh left of one case. */
export async function readResult(results: string, { name }: Program, variant: Variant): Promise<Outcome> {
  const folder = join(results, `${name}.${variant}`);
  const code = Number.parseInt(readFileSync(join(folder, "status"), "utf8"));
  const detection = await collectRecords(folder, { code, signal: null });
  return { ...detection, output: readFileSync(join(folder, "output"), "utf8") };
}
