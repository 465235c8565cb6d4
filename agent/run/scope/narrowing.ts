// What keeps a tool from checking all that it could, apart from compute-sanitizer's flags.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Narrowing } from "./test-filters";

/** ThreadSanitizer's options that hide reports. */
const TSAN_FILTERS = /\b(suppressions)=([^\s:]+)|\b(report_bugs)=(0|false|no)|\b(ignore_\w+)=(1|true|yes)/g;

/** A suppression file counts by what it says: its path differs between nodes, and an added rule hides more. */
export function digestOf(file: string, cwd = "."): string {
  try {
    const content = readFileSync(resolve(cwd, file));
    return `sha256:${createHash("sha256").update(content).digest("hex").slice(0, 16)}`;
  } catch {
    // The tool will refuse it, and say why.
    return file;
  }
}

/** compute-sanitizer's own variables, but for the one that only chooses how it talks to the program. */
export function sanitizerVariables(env: NodeJS.ProcessEnv): Narrowing {
  const narrows = (name: string): boolean => /^NV_COMPUTE_SANITIZER_(?!LOCAL_CONNECTION_OVERRIDE$)/.test(name);
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value && narrows(name) ? [[name, value]] : [])),
  );
}

/** From ThreadSanitizer's options, and the settings that CuSan says it ran with. */
export function cusanNarrowing(options: string, settings: Record<string, string> = {}, cwd?: string): Narrowing {
  const found: Narrowing = {};
  for (const match of options.matchAll(TSAN_FILTERS)) {
    const [name = "", value = ""] = match.slice(1).filter(Boolean);
    found[`TSAN_OPTIONS ${name}`] = name === "suppressions" ? digestOf(value.replace(/["']/g, ""), cwd) : value;
  }
  if (settings.kernels === "off") found.CUSAN_KERNELS = "off";
  if (settings.kernelsInclude !== undefined) found.CUSAN_KERNELS_INCLUDE = settings.kernelsInclude;
  if (settings.kernelsExclude !== undefined) found.CUSAN_KERNELS_EXCLUDE = settings.kernelsExclude;
  return found;
}

/** Whether a variable is one of those that choose what is checked. The value of no other is ever recorded. */
export function isNarrowingVariable(name: string): boolean {
  return /^(GTEST_(FILTER|SHARD_INDEX|TOTAL_SHARDS)|TEST_(SHARD_INDEX|TOTAL_SHARDS)|TESTBRIDGE_TEST_ONLY|PYTEST_ADDOPTS|NV_COMPUTE_SANITIZER_\w+|CUSAN_KERNELS(_\w+)?|PYTORCH_(NO_CUDA_MEMORY_CACHING|(CUDA_)?ALLOC_CONF)|XLA_PYTHON_CLIENT_ALLOCATOR|GTEST_CUDF_RMM_MODE)$/.test(
    name,
  );
}

/** The variables of that kind which a command sets for itself, as in `env GTEST_FILTER=Fft.* ./tests`. */
export function variablesInCommand(command: readonly string[]): Record<string, string> {
  const pairs = command.map((word) => word.split(/=(.*)/s, 2) as [string, string?]);
  return Object.fromEntries(
    pairs.flatMap(([name, value]) => (value && isNarrowingVariable(name) ? [[name, value]] : [])),
  );
}
