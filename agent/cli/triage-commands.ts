// The flags of `debug`, `export` and `suppressions`.
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Dim3 } from "@/core/schema/report";
import { EXPORT_FORMATS, RULE_FORMATS } from "@/core/schema/vocabulary";
import type { DebugOptions } from "./commands/debug";
import { lazy } from "./lazy";
import { projectOption, suppressionFileOption } from "./options";
import { parseDuration } from "../shared/duration";

function parsePlace(text: string): DebugOptions["at"] {
  const [, file, line] = /^(.+):([1-9]\d{0,8})$/s.exec(text) ?? [];
  if (!file) throw new InvalidArgumentError("Use FILE:LINE, such as src/scale.cu:42.");
  // gdb knows a file by the end of its path, in which a leading ./ is not.
  return { file: file.replace(/^(?:\.\.?\/)+/, ""), line: Number(line) };
}

function parseIndex(text: string): Dim3 {
  const bare = text.replace(/^\((.*)\)$/, "$1").replaceAll(" ", "");
  if (!/^\d{1,10}(?:,\d{1,10}){0,2}$/.test(bare)) throw new InvalidArgumentError("Use X, X,Y or X,Y,Z.");
  const [x = 0, y = 0, z = 0] = bare.split(",").map(Number);
  return [x, y, z];
}

function parseRunId(text: string): string {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Use a run's number.");
  return text;
}

const outputOption = (): Option => new Option("-o, --output <file>", "write here, not to standard output");

export function addDebug(program: Command, programCommand: string[]): void {
  program
    .command("debug")
    .description("stop a program in cuda-gdb at a finding's line and thread, and print its stack and locals")
    .usage("[FINDING] [options] -- PROGRAM ARGS...")
    .argument("[finding]", "its number or address; the transcript is attached to it")
    .option("--at <file:line>", "stop at this line", parsePlace)
    .option("--block <x,y,z>", "in this block", parseIndex)
    .option("--thread <x,y,z>", "in this thread", parseIndex)
    .option("--run <number>", "attach the transcript to this run", parseRunId)
    .option("--no-attach", "send nothing to the board")
    .option("--script", "print the cuda-gdb script, and run nothing")
    .option("--timeout <duration>", "give up after this long", parseDuration)
    .addOption(projectOption())
    .action(lazy(() => import("./commands/debug"), "debug", programCommand));
}

export function addExport(program: Command): void {
  program
    .command("export")
    .description("write the findings of some logs, or with no log the board's, for another program")
    .argument("[log...]")
    .addOption(new Option("--format <name>").choices([...EXPORT_FORMATS, "markdown"]).makeOptionMandatory())
    .addOption(outputOption())
    .option("--filter <query>", "the board's filters, as in the list's address: status=open&kind=leak")
    .option("--finding <number>", "the finding to write as Markdown")
    .addOption(projectOption())
    .addOption(suppressionFileOption())
    .action(lazy(() => import("./commands/export"), "exportFindings"));
}

export function addSuppressions(program: Command): void {
  const suppressions = program.command("suppressions").description("check, import and export suppression rules");
  suppressions
    .command("check")
    .description("check the suppression file, and show what each rule matches in some logs")
    .argument("[log...]")
    .addOption(suppressionFileOption())
    .action(lazy(() => import("./commands/suppressions"), "checkSuppressions"));
  suppressions
    .command("import")
    .description("turn compute-sanitizer's or TSan's suppressions into rules")
    .argument("<file>", "- is standard input")
    .addOption(outputOption().conflicts("board"))
    .option("--board", "add the rules to the board")
    .addOption(projectOption())
    .action(lazy(() => import("./commands/suppressions"), "importSuppressions"));
  suppressions
    .command("export")
    .description("write the rules in a tool's own format")
    .argument("[log...]", "reports that the rules match, for the names that compute-sanitizer needs")
    .addOption(new Option("--format <name>").choices(RULE_FORMATS).makeOptionMandatory())
    .addOption(outputOption())
    .option("--board", "export the board's rules, not the file's")
    .addOption(projectOption())
    .addOption(suppressionFileOption())
    .action(lazy(() => import("./commands/suppressions"), "exportSuppressions"));
}
