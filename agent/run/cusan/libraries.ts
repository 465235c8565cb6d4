// The libraries that CuSan preloads: carried by the agent's archive, kept from an earlier run, or built now.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative, resolve } from "node:path";
import { causeOf } from "@/agent/shared/exit";
import { packageRoot } from "@/agent/shared/paths";
import { ask, tryProgram } from "@/agent/shared/programs";
import { buildLibrary } from "./build-library";
import { type BuildTools, headersOf } from "./build-tools";

const LIBRARY_FILES = {
  runtime: "libCusan.so",
  observer: "libCusanObserver.so",
  mpi: "libCusanMPIInterceptor.so",
  initcheck: "libCusanInitcheck.so",
} as const;
export type Library = keyof typeof LIBRARY_FILES;
/** Those of a run under CuSan. */
export type CusanLibrary = Exclude<Library, "initcheck">;

/** Why a library cannot be had, and how to put that right. */
export interface Lack {
  cause: string;
  fix: string;
}

const TOOLKIT = "Install the CUDA toolkit, or conda-forge's cuda-nvcc; or set CUDA_HOME to where it is.";
const LACKS: Record<keyof BuildTools, Lack> = {
  compiler: { cause: "g++ is not on PATH", fix: "Install it (apt-get install g++), or load its module." },
  make: { cause: "make is not on PATH", fix: "Install it: apt-get install make." },
  cuda: { cause: "no CUDA toolkit with cuda.h was found", fix: TOOLKIT },
  nvcc: { cause: "the CUDA toolkit has no nvcc", fix: TOOLKIT },
  sanitizer: {
    cause: "the Compute Sanitizer API was not found",
    fix: "Install conda-forge's cuda-sanitizer-api, or set CUSAN_SANITIZER_HOME to a toolkit's compute-sanitizer folder.",
  },
  mpiCompiler: { cause: "mpicxx was not found", fix: "Set CUSAN_MPICXX to that of the program's MPI." },
};

const TOOLS_OF: Record<Library, (keyof BuildTools)[]> = {
  runtime: ["compiler", "make", "cuda"],
  observer: ["compiler", "make", "cuda", "nvcc", "sanitizer"],
  mpi: ["compiler", "make", "cuda", "mpiCompiler"],
  initcheck: ["compiler", "make", "cuda"],
};

/** Where `npm run pack:agent -- --with-cusan` puts them. */
const carriedFolder = (): string => join(packageRoot(), "dist", "cusan");

export function lackOfTools(library: Library, tools: BuildTools): Lack | undefined {
  const missing = TOOLS_OF[library].find((tool) => !tools[tool]);
  return missing && LACKS[missing];
}

/** A library that needs no building. A node with no tools takes what another, which shares its home, has built. */
export async function findLibrary(library: Library, tools: BuildTools): Promise<string | undefined> {
  const canBuild = !lackOfTools(library, tools);
  // An interceptor for another MPI would crash the program.
  const borrowed = library === "mpi" || canBuild ? [] : newestFirst(cacheFolder());
  const kept = canBuild ? [await folderFor(library, tools)] : borrowed;
  for (const folder of [carriedFolder(), ...kept]) {
    const file = join(folder, LIBRARY_FILES[library]);
    if (existsSync(file) && (await loads(file))) return file;
  }
  return undefined;
}

/** The targets of a list ask again and again, and a build that failed would fail again. */
const provided = new Map<string, Promise<string | Lack>>();

/** The library's path. It is built if need be. */
export function provideLibrary(library: Library, tools: BuildTools, interrupt?: AbortSignal): Promise<string | Lack> {
  const key = JSON.stringify([library, tools]);
  const result = provided.get(key) ?? findOrBuild(library, tools, interrupt);
  provided.set(key, result);
  return result;
}

async function findOrBuild(library: Library, tools: BuildTools, interrupt?: AbortSignal): Promise<string | Lack> {
  const found = (await findLibrary(library, tools)) ?? lackOfTools(library, tools);
  if (found) return found;
  const file = join(await folderFor(library, tools), LIBRARY_FILES[library]);
  try {
    await buildLibrary(library, file, tools, interrupt);
    return file;
  } catch (error) {
    const cuda = library === "initcheck" ? "CUDA 13 or later with NVTX's headers" : "CUDA 12 or later";
    const fix = `It needs g++ 12 or later, ${cuda}, and a folder that it can write: CUSAN_CACHE names another.`;
    return { cause: `building ${LIBRARY_FILES[library]} failed: ${causeOf(error)}`, fix };
  }
}

/** A preloaded library that wants a newer libc, or one that is absent, would keep every process from starting. */
async function loads(file: string): Promise<boolean> {
  const { stdout = "", stderr = "" } = await tryProgram("ldd", [file]);
  return !/not found|not a dynamic executable/.test(stdout + stderr);
}

function newestFirst(parent: string): string[] {
  const folders = existsSync(parent) ? readdirSync(parent).map((name) => join(parent, name)) : [];
  return folders.sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
}

function hashOf(parts: (string | Buffer | undefined)[]): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(part ?? "").update("\0");
  return hash.digest("hex").slice(0, 16);
}

let sourcesHash: string | undefined;

function cacheFolder(): string {
  const native = join(packageRoot(), "native");
  sourcesHash ??= hashOf(
    readdirSync(join(native, "runtime"), { recursive: true, withFileTypes: true })
      .flatMap((entry) => (entry.isFile() ? join(entry.parentPath, entry.name) : []))
      .concat(join(native, "preload.mk"))
      .sort()
      .flatMap((file) => [relative(native, file), readFileSync(file)]),
  );
  const { CUSAN_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(CUSAN_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "raceboard", "cusan"), sourcesHash);
}

async function folderFor(library: Library, tools: BuildTools): Promise<string> {
  const { compiler = "", cuda = "", sanitizer = "", mpiCompiler = "" } = tools;
  const own = {
    runtime: () => [],
    initcheck: () => [],
    observer: () => [sanitizer, readFileSync(join(sanitizer, "include", "sanitizer_patching.h"))],
    mpi: async () => [await ask(mpiCompiler, ["-show"])],
  }[library];
  const header = readFileSync(join(headersOf(cuda) ?? cuda, "cuda.h"));
  const parts = [process.arch, await ask(compiler, ["--version"]), header, ...(await own())];
  return join(cacheFolder(), `${library}-${hashOf(parts)}`);
}
