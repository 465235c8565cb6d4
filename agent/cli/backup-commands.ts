import type { Command } from "commander";
import { lazy } from "./lazy";

const DATA_HELP = "where the embedded database lives; unused when DATABASE_URL is set";

export function addBackupAndRestore(program: Command): void {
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
}
