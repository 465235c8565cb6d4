import { copyFile, mkdir, mkdtemp, rm } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { execa } from "execa";
import { findBuildTools, findMpi } from "@/agent/run/cusan/build-tools";
import { provideLibrary } from "@/agent/run/cusan/libraries";
import { EXIT } from "@/agent/shared/exit";
import { packageRoot } from "@/agent/shared/paths";
import { tell } from "@/agent/shared/terminal";

export interface ToolchainOptions {
  prefix: string;
  /** Kept afterwards, so that the next build compiles only what changed. */
  buildDir?: string;
}

/** Builds CuSan and installs it under `prefix`. CMake finds clang and the toolkit, or says what to install. */
export async function toolchainBuild(cmakeArgs: string[], options: ToolchainOptions): Promise<number> {
  const prefix = resolve(options.prefix);
  const source = join(packageRoot(), "native");
  // The package's own folder may be read-only.
  const build = options.buildDir ?? (await mkdtemp(join(tmpdir(), "cusan-build-")));
  const jobs = process.env.CMAKE_BUILD_PARALLEL_LEVEL || String(availableParallelism());
  const steps = {
    configure: ["-S", source, "-B", build, "-DCMAKE_BUILD_TYPE=Release", ...cmakeArgs],
    compile: ["--build", build, "--parallel", jobs],
    install: ["--install", build, "--prefix", prefix],
  };
  try {
    for (const [step, args] of Object.entries(steps)) {
      const { failed, code } = await execa("cmake", args, { stdio: "inherit", reject: false });
      if (!failed) continue;
      const cause = code === "ENOENT" ? "CMake is missing (apt-get install cmake make)" : "the cause is above";
      console.error(`raceboard: could not ${step} CuSan: ${cause}.`);
      return EXIT.incomplete;
    }
  } finally {
    if (options.buildDir === undefined) await rm(build, { recursive: true, force: true });
  }
  console.log(`\nCuSan is installed. Compile and link with ${join(prefix, "bin", "cusan-clang++")}`);
  return EXIT.ok;
}

/** Builds what the first run under CuSan would, and prints each library's path. MPI's is for CUSAN_MPICXX, if set. */
export async function toolchainLibraries({ out }: { out?: string }): Promise<number> {
  const program = { command: [], environment: process.env };
  const mpi = await findMpi(program);
  const tools = await findBuildTools(program, mpi);
  for (const library of ["runtime", "observer", ...(mpi ? (["mpi"] as const) : [])] as const) {
    const file = await provideLibrary(library, tools);
    if (typeof file !== "string") {
      tell(`${file.cause}. ${file.fix}`);
      return EXIT.incomplete;
    }
    console.log(file);
    if (out === undefined) continue;
    await mkdir(out, { recursive: true });
    // The node that they go to may have no toolkit.
    const needed = library === "observer" && tools.sanitizer ? [join(tools.sanitizer, "libsanitizer-public.so")] : [];
    for (const path of [file, ...needed]) await copyFile(path, join(out, basename(path)));
  }
  // Only initcheck on newer GPUs wants this one, and older toolkits cannot build it.
  const marks = out === undefined ? undefined : await provideLibrary("initcheck", tools);
  if (typeof marks === "object") tell(`${marks.cause}. ${marks.fix}`);
  else if (marks && out) await copyFile(marks, join(out, basename(marks)));
  return EXIT.ok;
}
