import { Command, CommanderError, Option } from "commander";
import { RUN_TOOLS, TOOLS } from "@/core/schema/vocabulary";
import { version } from "@/package.json";
import { KERNEL_MODES } from "../run/cusan/kernels";
import { causeOf, EXIT, UnfinishedError, UsageError } from "../shared/exit";
import { lazy } from "./lazy";
import { collect, withListOptions } from "./list-options";
import { parseTools, projectOption, wholeNumber, withDeliveryOptions, withResultOptions } from "./options";
import { parseDuration } from "../shared/duration";
import { tell } from "../shared/terminal";
import { addDebug, addExport, addSuppressions } from "./triage-commands";

const argv = process.argv.slice(2);
// What follows `run --` or `debug --` is the program's, its --help too, so commander never sees it.
const runsProgram = argv[0] === "run" || argv[0] === "debug";
const programCommand = runsProgram && argv.includes("--") ? argv.splice(argv.indexOf("--")).slice(1) : [];

const program = new Command("raceboard")
  .description("Find, understand and close the races and memory bugs of CUDA programs.")
  .version(version)
  // Or `run --version`, which is the tool's flag, would be taken for this one.
  .enablePositionalOptions()
  .exitOverride();

program
  .command("serve")
  .description("serve the board")
  .option("--data <dir>", "where the embedded database lives")
  .option("--host <address>", "the address to listen on", "127.0.0.1")
  .option("--port <number>", "the port to listen on", wholeNumber(0, 65535), 3000)
  .action(lazy(() => import("./commands/serve"), "serve"));

const runCommand = withResultOptions(
  program
    .command("run")
    .description("run a program under one or more tools, and upload what they find")
    .usage("[options] [tool flags] (-- PROGRAM ARGS... | --targets FILE | --ctest DIR)")
    .argument("[words...]")
    .allowUnknownOption()
    .option("--tool <names>", `${RUN_TOOLS.join(",")} (default: cusan if built with it, else memcheck)`, parseTools)
    .option("--tool-arg <arg>", "pass an argument to the tool, as any flag not listed here is; repeatable", collect)
    .option("--no-program-output", "do not record the output of a program that fails with no finding")
    .addOption(
      new Option(
        "--kernels <mode>",
        "how CuSan looks for races inside kernels (default: auto if built with --cusan-kernels, else off)",
      ).choices(KERNEL_MODES),
    )
    .option("--timeout <duration>", "stop the program and its children after this long under one tool", parseDuration)
    .option("--test-timeout <duration>", "stop a test that runs this long, and go on with the others", parseDuration),
);
withListOptions(runCommand).action(lazy(() => import("./commands/run"), "run", programCommand));

withResultOptions(
  program
    .command("import")
    .description("upload existing logs")
    .argument("<file...>", "logs, as text or XML, gzipped or not; - is standard input")
    .addOption(new Option("--tool <name>", "the tool that made a log which does not say").choices(TOOLS)),
).action(lazy(() => import("./commands/import"), "importLogs"));

withDeliveryOptions(
  program
    .command("upload")
    .description("send the results that wait in the spool")
    .argument("[path...]", "spool folders or files copied from another node (default: this user's spool)")
    // Not from RACEBOARD_PROJECT: a job that sets it may share its spool with other projects' jobs.
    .option("--project <slug>", "send them to this project, whichever they name"),
).action(lazy(() => import("./commands/upload"), "upload"));

program
  .command("parse")
  .description("read a log and print what is in it, with no board")
  .argument("<file>", "a log; - is standard input")
  .option("--json", "print every report and finding as JSON")
  .action(lazy(() => import("./commands/parse"), "parse"));

withDeliveryOptions(
  program
    .command("doctor")
    .description("say what this node lacks, and how to get it")
    .option("--tool <names>", "the tools that the node has to run (default: memcheck)", parseTools)
    .option("--json", "print the checks as JSON")
    .addOption(projectOption()),
).action(lazy(() => import("./commands/doctor"), "doctor"));

addDebug(program, programCommand);
addExport(program);
addSuppressions(program);

const DATA_HELP = "where the embedded database lives; unused when DATABASE_URL is set";

program
  .command("backup")
  .description("save the board's database to one file, while the board runs or not")
  .argument("<file>", "the file to write; - is standard output")
  .option("--data <dir>", DATA_HELP)
  .action(lazy(() => import("./commands/backup"), "backup"));

program
  .command("restore")
  .description("load a backup into an empty database, embedded or PostgreSQL")
  .argument("<file>", "the backup; - is standard input")
  .option("--data <dir>", DATA_HELP)
  .action(lazy(() => import("./commands/restore"), "restore"));

const toolchain = program.command("toolchain").description("build CuSan, the race detector");

toolchain
  .command("libraries")
  .description("build the libraries that CuSan preloads now, rather than in the first run")
  .option("--out <dir>", "also copy them here")
  .action(lazy(() => import("./commands/toolchain"), "toolchainLibraries"));

toolchain
  .command("build")
  .description("build CuSan and install DIR/bin/cusan-clang++ and the rest")
  .requiredOption("--prefix <dir>", "where to install")
  .option("--build-dir <dir>", "build here and keep it, so that the next build is quick")
  .argument("[cmake-options...]", "after --, such as -DMPI_HOME=/opt/openmpi")
  .action(lazy(() => import("./commands/toolchain"), "toolchainBuild"));

/** Node's own code for an uncaught error is 1, which here would claim findings. */
function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  if (error instanceof UsageError || error instanceof UnfinishedError) {
    tell(error.message);
    return error instanceof UsageError ? EXIT.usage : EXIT.incomplete;
  }
  tell(`internal error: ${causeOf(error)}`);
  console.error(error);
  return EXIT.incomplete;
}

process.on("uncaughtException", (error) => process.exit(exitCodeOf(error)));

// A reader that leaves early, as `head` does, or a closed terminal must not cost a run its result.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);

// A command that is left waiting for something that cannot happen has not succeeded, though Node would exit with 0.
function failUnfinished(): void {
  process.exitCode = exitCodeOf(new Error("the command ended before its work did"));
}

process.once("beforeExit", failUnfinished);
void program
  .parseAsync(argv, { from: "user" })
  .catch((error: unknown) => (process.exitCode = exitCodeOf(error)))
  .finally(() => process.off("beforeExit", failUnfinished));
