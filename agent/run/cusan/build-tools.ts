// What the libraries that CuSan preloads are built with, and where a node keeps it.
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { ask, executablesIn, findExecutable, testedBinary, tryProgram, MPI_LAUNCHER } from "@/agent/shared/programs";

/** A command, where it runs. */
export interface Program {
  command: readonly string[];
  cwd?: string;
  environment: NodeJS.ProcessEnv;
}

/** Each is undefined where the node lacks it. */
export interface BuildTools {
  compiler?: string;
  make?: string;
  /** A toolkit with the driver's headers. */
  cuda?: string;
  nvcc?: string;
  /** The folder of the Sanitizer API's library. */
  sanitizer?: string;
  mpiCompiler?: string;
}

export interface Mpi {
  compiler?: string;
}

const MPI_RANK = ["OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"];
/** Prints the folders that pip unpacks NVIDIA's packages in, without importing any. */
const PIP_FOLDERS = "import nvidia; print(*nvidia.__path__, sep='\\n')";

export function headersOf(toolkit: string): string | undefined {
  const target = `${process.arch === "x64" ? "x86_64" : "sbsa"}-linux`;
  return [join(toolkit, "include"), join(toolkit, "targets", target, "include")].find((folder) =>
    existsSync(join(folder, "cuda.h")),
  );
}

export async function findBuildTools(program: Program, mpi?: Mpi): Promise<BuildTools> {
  const { CUSAN_SANITIZER_HOME } = program.environment;
  const toolkits = await findToolkits(program);
  const withHeaders = toolkits.filter(headersOf);
  const cuda = withHeaders.find((toolkit) => existsSync(join(toolkit, "bin", "nvcc"))) ?? withHeaders[0];
  const sanitizers = CUSAN_SANITIZER_HOME
    ? [resolve(CUSAN_SANITIZER_HOME)]
    : [cuda ?? [], toolkits].flat().map((toolkit) => join(toolkit, "compute-sanitizer"));
  return {
    compiler: findExecutable("g++"),
    make: findExecutable("make"),
    cuda,
    nvcc: cuda && findExecutable(join(cuda, "bin", "nvcc")),
    sanitizer: sanitizers.find((folder) => existsSync(join(folder, "include", "sanitizer.h"))),
    mpiCompiler: mpi?.compiler,
  };
}

/** A toolkit that the user names is not passed over for another version. */
async function findToolkits({ command, cwd, environment }: Program): Promise<string[]> {
  const { CUDA_HOME, CUDA_PATH, CUDA_ROOT, CONDA_PREFIX } = environment;
  const named = [CUDA_HOME, CUDA_PATH, CUDA_ROOT].flatMap((folder) => (folder ? resolve(folder) : []));
  if (named.length > 0) return named;
  const installed = [await toolkitOnPath(), CONDA_PREFIX, "/usr/local/cuda", "/opt/cuda"].flatMap((it) => it ?? []);
  if (installed.some(headersOf)) return installed;
  const python = executablesIn(command, cwd).find((path) => basename(path).startsWith("python")) ?? "python3";
  const packages = (await ask(python, ["-c", PIP_FOLDERS]))?.split("\n") ?? [];
  return packages.flatMap((folder) => ["cu13", "cuda_runtime"].map((name) => join(folder, name)));
}

/** The nvcc on PATH may be a script, so it is asked. */
async function toolkitOnPath(): Promise<string | undefined> {
  const { stderr = "" } = await tryProgram("nvcc", ["--dryrun", "-x", "cu", "-E", "/dev/null"]);
  const bin = /^#\$ _HERE_=(.+)/m.exec(stderr)?.[1];
  return bin && dirname(resolve(bin));
}

/** Undefined for a command that shows no sign of MPI. The compiler is that of the MPI which it runs on. */
export async function findMpi({ command, cwd, environment }: Program): Promise<Mpi | undefined> {
  if (environment.CUSAN_MPICXX) return { compiler: findExecutable(environment.CUSAN_MPICXX) };
  const binary = testedBinary(command, cwd);
  const library = binary && /\blibmpi\w*\.so\S* => (\/.*) \(/.exec((await ask("ldd", [binary])) ?? "")?.[1];
  const launcher = executablesIn(command, cwd).find((path) => MPI_LAUNCHER.test(basename(path)));
  if (!library && !launcher && !MPI_RANK.some((name) => name in environment)) return undefined;
  const folders = [library && join(dirname(realpathSync(library)), "..", "bin"), launcher && dirname(launcher)];
  const names = [...folders.flatMap((folder) => (folder ? join(folder, "mpicxx") : [])), "mpicxx"];
  return { compiler: names.map((name) => findExecutable(name)).find(Boolean) };
}
