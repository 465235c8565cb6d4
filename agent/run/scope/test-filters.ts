// The arguments and variables by which test frameworks run only some of their tests.
import { existsSync } from "node:fs";
import { basename, relative, resolve } from "node:path";
import { type Shard, shardSchema } from "@/core/schema/upload";

/** Each flag or variable that keeps a run from checking everything, with its value. */
export type Narrowing = Record<string, string>;

const VARIABLES = ["GTEST_FILTER", "TESTBRIDGE_TEST_ONLY"];
/** GoogleTest's and Bazel's, counted from 0. */
const SHARD_VARIABLES = [
  ["GTEST_SHARD_INDEX", "GTEST_TOTAL_SHARDS"],
  ["TEST_SHARD_INDEX", "TEST_TOTAL_SHARDS"],
] as const;

/** GoogleTest's, Catch2's, doctest's and Boost.Test's, which mean nothing else to any program. */
const FLAGS = /^--(gtest_filter|section|(dt-)?test-(case|suite)(-exclude)?|run_test)$/;
const PYTEST_FLAGS = /^(-[km]|--(deselect|ignore|ignore-glob))$/;
/** Their values are folders that hold no tests. */
const PLACE_FLAGS = /^--(cov|[\w-]*(dir|temp|path|root|folder))$/;
const CTEST_FLAGS = /^(-(R|E|L|LE|I)|--(tests-regex|exclude-regex|label-regex|label-exclude))$/;
const ONLY_FAILED = /^--(lf|last-failed|sw|stepwise|rerun-failed)$/;

export function addTo(narrowing: Narrowing, name: string, value: string): void {
  narrowing[name] = name in narrowing ? `${narrowing[name]} ${value}` : value;
}

/** The folder of `cwd` that a word names, if it names one. */
function folderOf(word: string, cwd: string): string | undefined {
  const path = relative(cwd, resolve(cwd, word));
  return path && !path.startsWith("..") && existsSync(`${resolve(cwd, path)}/`) ? path : undefined;
}

/** The filters among the arguments of a command that runs in `cwd`. */
export function filtersInCommand(command: readonly string[], cwd = "."): Narrowing {
  const driver = command.findIndex((word) => /^(pytest|py\.test|ctest)$/.test(basename(word)));
  const own = basename(command[driver] ?? "") === "ctest" ? CTEST_FLAGS : PYTEST_FLAGS;
  const found: Narrowing = {};
  command.forEach((word, i) => {
    const isDrivers = driver >= 0 && i > driver;
    const before = command[i - 1] ?? "";
    const [, name = word, value = command[i + 1] ?? ""] =
      /^(--[^=]+)=(.*)$/s.exec(word) ?? /^(-k)(.+)$/s.exec(word) ?? [];
    if (FLAGS.test(name) || (isDrivers && own.test(name))) {
      if (value !== "*") addTo(found, name, value);
    } else if (isDrivers && ONLY_FAILED.test(word)) {
      // No two such runs are known to choose the same tests.
      addTo(found, word, new Date().toISOString());
    } else if (isDrivers ? /^[^-].*\.py(::|$)/.test(word) : /^~?\[[^\]]+\]/.test(word)) {
      if (!own.test(before)) addTo(found, "tests", word);
    } else if (isDrivers && own === PYTEST_FLAGS && ![own, PLACE_FLAGS].some((flags) => flags.test(before))) {
      const folder = folderOf(word, cwd);
      if (folder) addTo(found, "tests", folder);
    }
  });
  return found;
}

/** The shard of its tests that the environment tells GoogleTest or Catch2 to run. */
export function frameworkShard(env: NodeJS.ProcessEnv): Shard | undefined {
  const shards = SHARD_VARIABLES.map(([index, count]) => ({
    index: Number(env[index]) + 1,
    count: Number(env[count]),
  }));
  return shards.find((shard) => shard.count > 1 && shardSchema.safeParse(shard).success);
}

/** The filters in an environment. A shard that the run is labelled with says which tests it has, and is none. */
export function filtersInEnvironment(env: NodeJS.ProcessEnv, shard?: Shard): Narrowing {
  const found: Narrowing = {};
  for (const name of VARIABLES) if (env[name] && env[name] !== "*") found[name] = env[name];
  for (const [index, count] of SHARD_VARIABLES) {
    const isLabel = Number(env[index]) + 1 === shard?.index && Number(env[count]) === shard.count;
    if (Number(env[count]) > 1 && !isLabel) found[index] = `${env[index]} of ${env[count]}`;
  }
  // Its other options, such as the path of a report, change from run to run and leave nothing out.
  const words = env.PYTEST_ADDOPTS?.match(/(?:"[^"]*"|'[^']*'|\S)+/g)?.map((word) => word.replace(/["']/g, ""));
  for (const [name, value] of Object.entries(filtersInCommand(["pytest", ...(words ?? [])]))) {
    addTo(found, "PYTEST_ADDOPTS", `${name} ${value}`);
  }
  return found;
}
