// What tests build is kept under build/programs, named by the hash of what made it.
import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { findBuildTools, headersOf } from "@/agent/run/cusan/build-tools";
import { packageRoot } from "@/agent/shared/paths";

export function once<T>(make: () => Promise<T>) {
  let result: Promise<T> | undefined;
  return () => (result ??= make());
}

export function filesIn(folder: string, pattern = /./) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && pattern.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
}

export function hashOf(files: string[], words: string[] = []) {
  const hash = createHash("sha256").update(JSON.stringify(words));
  for (const file of files) hash.update(readFileSync(file));
  return hash.digest("hex").slice(0, 16);
}

/** Runs `command -o FILE` unless its result is there already. `key` stands for the inputs. */
export async function cached(name: string, key: string, [compiler, ...args]: string[]) {
  const output = join(packageRoot(), "build", "programs", hashOf([], [key, compiler, ...args]), name);
  if (existsSync(output)) return output;
  mkdirSync(dirname(output), { recursive: true });
  const draft = `${output}.${randomUUID()}`;
  try {
    // In a UTF-8 locale, the linker spends a quarter of its time on widening the names that it matches.
    await execa(compiler, [...args, "-o", draft], { env: { LC_ALL: "C" } });
    // A folder cannot replace the one that another test file has made meanwhile.
    await rename(draft, output).catch((error) => {
      if (error.code !== "ENOTEMPTY") throw error;
    });
  } finally {
    rmSync(draft, { force: true, recursive: true });
  }
  return output;
}

export const toolkit = once(async () => {
  const { cuda, nvcc } = await findBuildTools({ command: [], environment: process.env });
  const include = headersOf(cuda!)!;
  const libraries = ["lib64", "lib"].map((name) => join(include, "..", name)).find(existsSync)!;
  const cudart = readdirSync(libraries).find((name) => /^libcudart\.so\.\d+$/.test(name))!;
  return { nvcc: nvcc!, include, cudart: join(libraries, cudart) };
});
