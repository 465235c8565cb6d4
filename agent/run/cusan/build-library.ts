import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { copyFile, mkdir, mkdtemp, rename, rm, symlink } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { execa } from "execa";
import { packageRoot } from "@/agent/shared/paths";
import { childEnvironment } from "@/agent/shared/programs";
import { tell } from "@/agent/shared/terminal";
import type { BuildTools } from "./build-tools";

const PROGRESS_MS = 10_000;

/** Builds a target of native/preload.mk into `file`, unless another process does meanwhile. */
export async function buildLibrary(
  target: string,
  file: string,
  tools: BuildTools,
  interrupt?: AbortSignal,
): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  const startedAt = Date.now();
  const seconds = (): number => Math.round((Date.now() - startedAt) / 1000);
  const name = basename(file);
  const existed = existsSync(file);
  let doing = `waiting for another process to build ${name}`;
  const timer = setInterval(() => tell(`${doing}: ${seconds()} s`), PROGRESS_MS);
  try {
    await whileLocked(join(dirname(file), "lock"), interrupt, async () => {
      if (!existed && existsSync(file)) return;
      doing = `building ${name}`;
      tell(`${doing}, which later runs find in ${dirname(file)}`);
      await make(target, file, tools, interrupt);
      tell(`built ${name} in ${seconds()} s`);
    });
  } finally {
    clearInterval(timer);
  }
}

/** The lock only saves work, since a library appears whole. So a file system that has no locks does without. */
async function whileLocked(path: string, interrupt: AbortSignal | undefined, work: () => Promise<void>): Promise<void> {
  // It holds the lock until its input ends, as that does when the agent is killed.
  const holder = execa("flock", [path, "sh", "-c", "echo; read _"], { reject: false, cancelSignal: interrupt });
  try {
    await Promise.race([once(holder.stdout, "data"), holder]);
    await work();
  } finally {
    holder.stdin.end();
    await holder;
  }
}

async function make(target: string, file: string, tools: BuildTools, interrupt?: AbortSignal): Promise<void> {
  const cwd = await mkdtemp(join(tmpdir(), "cusan-build-"));
  const draft = `${file}.${randomUUID()}`;
  try {
    // make takes no path with a space in it, and the installation's may have one.
    await symlink(join(packageRoot(), "native"), join(cwd, "native"));
    const { compiler: CXX, cuda: CUDA_HOME, sanitizer: SANITIZER_HOME, mpiCompiler: MPICXX } = tools;
    const variables = Object.entries({ OUT: "out", CXX, CUDA_HOME, SANITIZER_HOME, MPICXX });
    const args = ["-s", "-f", "native/preload.mk", `-j${availableParallelism()}`, target];
    const { failed, all, shortMessage } = await execa(
      "make",
      [...args, ...variables.flatMap(([name, value]) => (value ? `${name}=${value}` : []))],
      // An outer make's flags are not this one's.
      {
        cwd,
        env: childEnvironment({ MAKEFLAGS: "" }),
        extendEnv: false,
        all: true,
        reject: false,
        cancelSignal: interrupt,
      },
    );
    if (failed) {
      const lines = all.split("\n");
      for (const line of lines.slice(-20)) tell(line);
      throw new Error(lines.find((line) => /\berror\b/.test(line)) ?? (lines.at(-1) || shortMessage));
    }
    await copyFile(join(cwd, "out", basename(file)), draft);
    await rename(draft, file);
  } finally {
    await Promise.all([cwd, draft].map((path) => rm(path, { recursive: true, force: true })));
  }
}
