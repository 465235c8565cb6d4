import { resolve } from "node:path";
import type { RunTool } from "@/core/schema/vocabulary";
import type { KernelMode } from "../cusan/kernels";
import { UsageError } from "@/agent/shared/exit";
import { executablesIn } from "@/agent/shared/programs";
import { computeSanitizerRunner } from "./compute-sanitizer";
import { cusanRunner, isInstrumented } from "./cusan";
import type { Runner } from "./runner";
import { checkFlags, findFlag, type Flag, parseFlags } from "./sanitizer-flags";

/** A tool, with its share of the arguments that the user passes through. */
export interface ToolChoice {
  tool: RunTool;
  toolArgs: readonly string[];
  kernels?: KernelMode;
}

/** What the command line asks of the tools. */
export interface ToolOptions {
  tool?: RunTool[];
  toolArg?: string[];
  kernels?: KernelMode;
}

interface Program {
  command: readonly string[];
  cwd?: string;
}

export function runnerFor(tool: RunTool): Runner {
  return tool === "cusan" ? cusanRunner : computeSanitizerRunner(tool);
}

/** The tools for one command. */
export async function chooseTools(command: readonly string[], options: ToolOptions): Promise<ToolChoice[]> {
  const tools = await toolsFor({ command }, options);
  const { flags, others } = sortArguments(tools, options);
  return tools.map((tool) => choiceOf(tool, flags, others, options));
}

/** The tools for each target of a list. With none named, each target has its own default. */
export async function chooseToolsForList<Target extends Program>(
  targets: Target[],
  options: ToolOptions,
): Promise<Map<Target, ToolChoice[]>> {
  const toolsOf = new Map<Target, RunTool[]>();
  for (const target of targets) toolsOf.set(target, await toolsFor(target, options));
  const { flags, others } = sortArguments([...toolsOf.values()].flat(), options);
  // The tool starts in each target's own directory.
  const anchored = flags.map((flag) =>
    flag.name === "--suppressions" && flag.value ? { ...flag, words: [flag.name, resolve(flag.value)] } : flag,
  );
  return new Map(
    [...toolsOf].map(([target, tools]) => [target, tools.map((tool) => choiceOf(tool, anchored, others, options))]),
  );
}

/** One target's flags take the place of those of the same names. */
export function withOwnFlags(choice: ToolChoice, words: string[]): ToolChoice {
  if (words.length === 0 || choice.tool === "cusan") return choice;
  const own = parseFlags(words).flags;
  checkFlags(own);
  const others = parseFlags(choice.toolArgs).flags.filter(({ name }) => !findFlag(own, name));
  return { ...choice, toolArgs: [...others, ...own].flatMap((flag) => flag.words) };
}

/** compute-sanitizer takes flags, and CuSan `name=value` words. An argument that no chosen tool takes is an error. */
function sortArguments(tools: RunTool[], options: ToolOptions): ReturnType<typeof parseFlags> {
  const { tool: named, toolArg: passed = [], kernels } = options;
  if (kernels && named && !named.includes("cusan")) throw new UsageError("--kernels is an option of --tool cusan");
  const { flags, others } = parseFlags(passed);
  const stray = others.find((word) => !tools.includes("cusan") || !/^\w+=/.test(word));
  if (stray !== undefined) throw new UsageError(`"${stray}" is not a flag or its value; the program goes after --`);
  if (flags[0] && tools.every((tool) => tool === "cusan")) {
    throw new UsageError(`unknown option ${flags[0].name}; CuSan's options are given as --tool-arg name=value`);
  }
  checkFlags(flags);
  return { flags, others };
}

function choiceOf(tool: RunTool, flags: Flag[], others: string[], { kernels }: ToolOptions): ToolChoice {
  return { tool, kernels, toolArgs: tool === "cusan" ? others : flags.flatMap(({ words }) => words) };
}

async function toolsFor({ command, cwd }: Program, { tool: named, kernels }: ToolOptions): Promise<RunTool[]> {
  if (named) return named;
  if (kernels && kernels !== "off") return ["cusan"];
  const instrumented = await Promise.all(executablesIn(command, cwd).map(isInstrumented));
  return [instrumented.includes(true) ? "cusan" : "memcheck"];
}
