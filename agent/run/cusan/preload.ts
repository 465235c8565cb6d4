// How CuSan gets into a program that was not built with it.
import { symlink } from "node:fs/promises";
import { basename, join } from "node:path";
import { executablesIn } from "@/agent/shared/programs";
import { tell } from "@/agent/shared/terminal";
import { findBuildTools, findMpi, type Program } from "./build-tools";
import { isInstrumented } from "./instrumented";
import { type CusanLibrary, provideLibrary } from "./libraries";

export interface Preload {
  argv: string[];
  env: Record<string, string>;
  /** What goes unchecked for want of each library that could not be had, why, and the cure. */
  lacks: Partial<Record<CusanLibrary, string>>;
}

const WITHOUT: Record<CusanLibrary, string> = {
  runtime: "Only programs built with cusan-clang++ can be checked",
  observer: "Launches cannot be observed",
  mpi: "MPI's calls cannot be checked",
};

let hasWarned = false;

export async function preparePreload(program: Program, scratch: string, interrupt?: AbortSignal): Promise<Preload> {
  const { command, cwd, environment } = program;
  const mpi = await findMpi(program);
  const tools = await findBuildTools(program, mpi);
  const lacks: Preload["lacks"] = {};
  const provide = async (library: CusanLibrary): Promise<string | undefined> => {
    const result = await provideLibrary(library, tools, interrupt);
    if (typeof result === "string") return result;
    lacks[library] = `${WITHOUT[library]}: ${result.cause}. ${result.fix}`;
    return undefined;
  };

  // Side by side, since each build ends in a long step on one core. An empty variable turns observing off.
  const [runtime, observer] = await Promise.all([
    provide("runtime"),
    environment.CUSAN_OBSERVER ?? provide("observer"),
  ]);
  // A rebuilt program goes with the interceptor of the toolchain that built it.
  const rebuilt = await Promise.all(executablesIn(command, cwd).map(isInstrumented));
  const interceptor = runtime && mpi && !rebuilt.includes(true) ? await provide("mpi") : undefined;
  // Better said now than after a long run.
  if (lacks.runtime && !rebuilt.includes(true) && !hasWarned) {
    hasWarned = true;
    tell(lacks.runtime);
  }

  const env: Preload["env"] = observer === undefined ? {} : { CUSAN_OBSERVER: observer };
  if (!runtime) return { argv: [...command], env, lacks };
  const ours = await Promise.all([runtime, interceptor ?? []].flat().map((file) => preloadable(file, scratch)));
  const after = (theirs?: string): string => [theirs, ...ours].filter(Boolean).join(":");
  env.LD_PRELOAD = after(environment.LD_PRELOAD);
  // AddressSanitizer would refuse to start behind a preloaded library.
  env.ASAN_OPTIONS = ["verify_asan_link_order=0", environment.ASAN_OPTIONS].filter(Boolean).join(":");
  // As in `env LD_PRELOAD=libjemalloc.so ./app`, or mpirun's `-x`.
  const argv = command.map((word) => word.replace(/^LD_PRELOAD=(.*)/s, (_, own: string) => `LD_PRELOAD=${after(own)}`));
  return { argv, env, lacks };
}

/** The loader splits LD_PRELOAD at spaces and colons, and has no way to quote them. */
async function preloadable(file: string, scratch: string): Promise<string> {
  if (!/[ :]/.test(file)) return file;
  const link = join(scratch, basename(file));
  await symlink(file, link);
  return link;
}
