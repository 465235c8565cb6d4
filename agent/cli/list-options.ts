// Every start loads this file, so it imports nothing heavy.
import { type Command, InvalidArgumentError, Option } from "commander";
import { RUN_TOOLS } from "@/core/schema/vocabulary";
import type { ListOptions } from "../run/options";
import { wholeNumber } from "./options";

const parseCount = wholeNumber(1, 9999);

function parseFactor(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError("Use a number above zero.");
  return Number(text);
}

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function parseRegex(text: string): RegExp {
  try {
    return new RegExp(text);
  } catch (error) {
    throw new InvalidArgumentError(`${(error as Error).message}.`);
  }
}

function parseVariable(text: string, earlier: ListOptions["testEnv"] = []): ListOptions["testEnv"] {
  const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("Use NAME=VALUE.");
  return [...earlier, [name, value]];
}

function parseSkip(text: string, earlier: ListOptions["skip"] = []): ListOptions["skip"] {
  const [, named, names = text] = /^([a-z,]+)=(.*)$/s.exec(text) ?? [];
  const tools = RUN_TOOLS.filter((tool) => named?.split(",").includes(tool) ?? true);
  if (!names || (named && tools.length !== new Set(named.split(",")).size)) {
    throw new InvalidArgumentError(`Use REGEX or TOOLS=REGEX, with tools among ${RUN_TOOLS.join(",")}.`);
  }
  return [...earlier, { tools, names: parseRegex(names) }];
}

function parseToolArg(text: string, earlier: ListOptions["toolArgFor"] = []): ListOptions["toolArgFor"] {
  const [, names, arg] = /^(.+?)=(-.+)$/s.exec(text) ?? [];
  if (!names || !arg) throw new InvalidArgumentError("Use REGEX=FLAG, as in big_test=--padding=0.");
  return [...earlier, { names: parseRegex(names), arg }];
}

export function withListOptions(command: Command): Command {
  return command
    .optionsGroup("Many targets, in place of -- PROGRAM:")
    .addOption(new Option("--targets <file>", "a command on each line, or a YAML or JSON list").conflicts("ctest"))
    .option("--ctest <dir>", "the tests of a CMake build directory")
    .option("--tests-regex <regex>", "only the tests whose names match, as ctest -R")
    .option("--exclude-regex <regex>", "not the tests whose names match, as ctest -E")
    .option("--label-regex <regex>", "only the tests with such a label, as ctest -L; repeatable", collect)
    .option("--label-exclude <regex>", "not the tests with such a label, as ctest -LE; repeatable", collect)
    .option("--build-config <name>", "the configuration to test, as ctest -C")
    .option("--jobs-per-gpu <n>", "how many targets share a GPU at once (default: 1)", parseCount)
    .option("--gpus-per-target <n>", "how many GPUs a target gets that does not say (default: 1)", parseCount)
    .addOption(
      new Option("--shard-count <n>", "how many shards there are, where the scheduler gives only an index")
        .env("RACEBOARD_SHARD_COUNT")
        .argParser((text) => (text === "" ? undefined : parseCount(text))),
    )
    .option("--share-list", "divide the list among the tasks of a Slurm array, which all have this same one")
    .option("--test-arg <arg>", "add an argument to every test's command; repeatable", collect)
    .option("--test-env <name=value>", "set a variable for every test; repeatable", parseVariable)
    .option("--skip <[tools=]regex>", "skip the targets whose names match, under those tools; repeatable", parseSkip)
    .option(
      "--tool-arg-for <regex=flag>",
      "a flag of compute-sanitizer for the targets whose names match; repeatable",
      parseToolArg,
    )
    .option("--timeout-factor <n>", "multiply each target's own time-out, as the tools slow it down", parseFactor)
    .option("--skip-host-only", "skip a target that passes with nothing for the tool to check")
    .addOption(
      new Option("--show-output <when>", "whose output to print (default: failed)").choices(["failed", "all", "none"]),
    );
}
