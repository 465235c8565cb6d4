// Every start loads this file, so it imports nothing heavy, such as a schema.
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Shard } from "@/core/schema/upload";
import { EXPORT_FORMATS, MAX_SHARDS, RUN_TOOLS, type RunTool } from "@/core/schema/vocabulary";
import type { ExportRequest } from "../delivery/export-result";
import { parseDuration } from "../shared/duration";

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Use a number from ${least} to ${most}.`);
  };
}

export function parseTools(text: string, earlier: RunTool[] = []): RunTool[] {
  const tools = text.split(",").map((name) => {
    const tool = RUN_TOOLS.find((known) => known === name.trim());
    if (!tool) throw new InvalidArgumentError(`The tools are ${RUN_TOOLS.join(", ")}.`);
    return tool;
  });
  return [...new Set([...earlier, ...tools])];
}

/** An empty value, as from an unset CI variable, counts as not given. */
const parsePullRequest = (text: string): number | undefined => (text ? wholeNumber(1, 2 ** 31 - 1)(text) : undefined);

function parseShard(text: string): Shard | undefined {
  if (text === "") return undefined;
  const [, index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.map(Number) ?? [];
  if (index >= 1 && index <= count && count <= MAX_SHARDS) return { index, count };
  throw new InvalidArgumentError(`Use i/n, such as 2/4, with i from 1 to n and n at most ${MAX_SHARDS}.`);
}

function parseExport(text: string, earlier: ExportRequest[] = []): ExportRequest[] {
  const [, name, file] = /^(\w+)=(.+)$/s.exec(text) ?? [];
  const format = EXPORT_FORMATS.find((known) => known === name);
  if (!format) throw new InvalidArgumentError(`Use FORMAT=FILE, with one of ${EXPORT_FORMATS.join(", ")}.`);
  return [...earlier, { format, file }];
}

export function projectOption(): Option {
  return new Option("--project <slug>", "the project on the board").env("RACEBOARD_PROJECT");
}

export function suppressionFileOption(): Option {
  const about = "Raceboard's rules (default: .raceboard-suppressions.yaml at the root of the checkout)";
  return new Option("--suppression-file <file>", about).env("RACEBOARD_SUPPRESSION_FILE");
}

export function withDeliveryOptions(command: Command): Command {
  return command
    .optionsGroup("Upload:")
    .addOption(new Option("--spool <dir>", "where results wait for the board").env("RACEBOARD_SPOOL"))
    .addOption(
      new Option("--upload-timeout <duration>", "how long to keep trying each upload")
        .env("RACEBOARD_UPLOAD_TIMEOUT")
        .argParser(parseDuration)
        .default(60_000, "60s"),
    );
}

export function withResultOptions(command: Command): Command {
  command
    .option("--no-source", "do not record the source lines around the frames")
    .addOption(new Option("--summary <file>", "add the result to this file, as Markdown").env("RACEBOARD_SUMMARY"))
    .option("--export <format=file>", `also write the result as ${EXPORT_FORMATS.join(", ")}; repeatable`, parseExport)
    .addOption(suppressionFileOption())
    .optionsGroup("Where the result belongs (each has a default from git or the CI):")
    .addOption(projectOption())
    .option("--target <name>", "the test's name")
    .option("--branch <name>", "the branch")
    .option("--commit <sha>", "the commit")
    .option("--pr <number>", "the pull or merge request", parsePullRequest)
    .option("--shard <i/n>", "which of the n jobs that share the tests this is; divides a list", parseShard);
  return withDeliveryOptions(command);
}
