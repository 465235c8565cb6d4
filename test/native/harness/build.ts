// Builds the toolchain, and programs with it or with nvcc.
import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { execa } from "execa";
import { packageRoot } from "@/agent/shared/paths";
import { cached, filesIn, hashOf, once, toolkit } from "./cache";
import { PROGRAMS, type Program } from "./labels";
import { standInDriver } from "./stand-in";

const root = packageRoot();
export const BUILD = join(root, "build", "cusan");
export const PREFIX = join(BUILD, "stage");
const ARCH = process.env.CUSAN_ARCH ?? "sm_90";

/** Brings build/cusan up to date. Test files run in several processes, hence the lock. */
export const toolchain = once(async () => {
  mkdirSync(BUILD, { recursive: true });
  const cmake = (...args: string[]) => execa("flock", [join(BUILD, "lock"), "cmake", ...args]);
  const { stdout } = await cmake("-S", join(root, "native"), "-B", BUILD, "-DCMAKE_BUILD_TYPE=Release");
  await cmake("--build", BUILD, "--parallel", "2");
  const [, llvm] = /CuSan uses LLVM \S+ in (.*) and CUDA in/.exec(stdout)!;
  return {
    ...(await toolkit()),
    clang: join(llvm, "clang++"),
    // A change to the runtime's archives needs only a new link.
    compileKey: hashOf([
      ...filesIn(PREFIX, /(?<!\.a|wrap-flags|Interceptor\.so)$/),
      ...filesIn(PROGRAMS, /\.(h|cuh)$/),
    ]),
    linkKey: hashOf(filesIn(PREFIX)),
  };
});

export async function buildProgram(program: Pick<Program, "source" | "flags" | "wrapper"> & { units?: string[] }) {
  const { source, wrapper, units = [] } = program;
  const flags = program.flags.filter((flag) => flag !== "-lcuda");
  const { compileKey, linkKey } = await toolchain();
  const name = basename(source, ".cu");
  const command = [join(PREFIX, "bin", wrapper), `--cuda-gpu-arch=${ARCH}`, "-O1", "-I", PROGRAMS];
  const own = flags.length > 0 ? flags : await precompiledHeaders(command, compileKey);
  const object = await cached(`${name}.o`, hashOf([source], [compileKey]), [...command, "-c", source, ...own]);
  const others = [];
  for (const unit of units) {
    others.push(await cached(`${basename(unit)}.o`, compileKey, [...command, "-c", "-x", "cuda", unit, ...flags]));
  }
  return cached(name, linkKey, [...command, object, ...others, ...flags, ...(await driverFor(program))]);
}

/**
 * Flags that spare `command` the CUDA headers which clang reads ahead of any source: most of a small program's time.
 * They hold only for that very command, so a program with flags of its own does without.
 */
async function precompiledHeaders(command: string[], key: string) {
  const script = join(import.meta.dirname, "precompile.sh");
  return ["-include-pch", await cached("headers", hashOf([script], [key]), [script, ...command])];
}

/** Not every toolkit has a stub of the driver. The stand-in has its name, so the program runs on either. */
async function driverFor({ flags }: Pick<Program, "flags">) {
  return flags.includes("-lcuda") ? [await standInDriver()] : [];
}

/** As its users would build it, but for the shared cudart and plain cubins that the stand-in needs. */
export async function buildWithNvcc(program: Pick<Program, "source" | "flags" | "ranks">) {
  const { source, flags, ranks } = program;
  const { nvcc } = await toolkit();
  const mpi = ranks > 0 ? (await execa("mpicc", ["-showme"])).stdout.split(" ").filter((it) => /^-[ILl]/.test(it)) : [];
  const driver = (await driverFor(program)).flatMap((file) => ["-Xlinker", file]);
  return cached(basename(source, ".cu"), hashOf([source, ...filesIn(PROGRAMS, /\.h$/)]), [
    ...[nvcc, `-arch=${ARCH}`, "-std=c++17", "-g", "-lineinfo", "-cudart=shared", "--no-compress", "-I", PROGRAMS],
    ...[source, ...flags.filter((flag) => flag.startsWith("-D")), "-DOMPI_SKIP_MPICXX", ...mpi, ...driver],
  ]);
}

/** Plain C++ with no instrumentation, which may include the project's and the toolkit's headers. */
export async function buildPlain(name: string, sources: string[], flags: string[] = []) {
  const { clang, include } = await toolchain();
  const key = hashOf([...sources, ...filesIn(join(root, "native"), /\.h$/)]);
  return cached(name, key, [
    clang,
    "-std=c++20",
    "-I",
    join(root, "native"),
    "-isystem",
    include,
    ...sources,
    ...flags,
  ]);
}
