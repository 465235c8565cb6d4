import { findBuildTools, findMpi } from "@/agent/run/cusan/build-tools";
import { findLibrary, lackOfTools, type CusanLibrary } from "@/agent/run/cusan/libraries";
import { findExecutable, tryProgram } from "@/agent/shared/programs";
import { type Check, lacks, ok } from "./check";

const PARTS: Record<CusanLibrary, { name: string; without: string }> = {
  runtime: { name: "cusan", without: "only programs built with cusan-clang++ can be checked" },
  observer: { name: "cusan observer", without: "a run whose launches could have raced is incomplete" },
  mpi: { name: "cusan mpi", without: "runs of MPI programs are incomplete" },
};

/** The libraries that CuSan preloads: each is there, or can be built. MPI's matters only on a node that has MPI. */
export async function checkLibraries(needed: boolean): Promise<Check[]> {
  const program = { command: ["mpirun"], environment: process.env };
  const mpi = await findMpi(program);
  const tools = await findBuildTools(program, mpi);
  const check = async (library: CusanLibrary): Promise<Check> => {
    const { name, without } = PARTS[library];
    const found = await findLibrary(library, tools);
    if (found) return ok(name, found);
    const lack = lackOfTools(library, tools);
    if (!lack) return ok(name, `the first run builds it, with ${tools.compiler} and ${tools.cuda}`);
    const status = needed && library === "runtime" ? "failed" : "warning";
    return lacks(name, status, `${lack.cause}, so ${without}`, lack.fix);
  };
  return Promise.all([check("runtime"), check("observer"), ...(mpi ? [check("mpi")] : [])]);
}

/** Nothing to say of a node without the wrappers: no run needs them. */
export async function checkWrappers(): Promise<Check[]> {
  const compiler = findExecutable("cusan-clang++");
  if (!compiler) return [];
  const { failed, stderr } = await tryProgram(compiler, ["--version"]);
  if (!failed) return [ok("cusan-clang++", compiler)];
  const fix = "Install the clang that it was built with, or build it again: raceboard toolchain build --prefix DIR.";
  return [lacks("cusan-clang++", "warning", `${compiler} does not run: ${stderr.split("\n")[0]}`, fix)];
}
