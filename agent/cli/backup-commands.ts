import type { Command } from "commander";

const DATA_HELP = "where the embedded database lives; unused when DATABASE_URL is set";

export function addBackupAndRestore(program: Command): void {
  program
    .command("backup")
    .description("save the board's database to one file, while the board runs or not")
    .argument("<file>", "the file to write; - is standard output")
    .option("--data <dir>", DATA_HELP)
    .action(async (file: string, options: { data?: string }) => {
      const { backup } = await import("./commands/backup");
      process.exitCode = await backup(file, options);
    });

  program
    .command("restore")
    .description("load a backup into an empty database, embedded or PostgreSQL")
    .argument("<file>", "the backup; - is standard input")
    .option("--data <dir>", DATA_HELP)
    .action(async (file: string, options: { data?: string }) => {
      const { restore } = await import("./commands/restore");
      process.exitCode = await restore(file, options);
    });
}
