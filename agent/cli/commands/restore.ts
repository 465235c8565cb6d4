import { createReadStream } from "node:fs";
import { withBoard } from "../built-board";
import { EXIT, UsageError } from "@/agent/shared/exit";
import { plural, tell } from "@/agent/shared/terminal";

export async function restore(file: string, { data }: { data?: string }): Promise<number> {
  if (file === "-" && process.stdin.isTTY) throw new UsageError("name the backup's file, or redirect it");
  const { database, rows, createdAt } = await withBoard(data, async (board, place) => {
    const bytes = file === "-" ? process.stdin : createReadStream(file);
    return board.restore(place, bytes).finally(() => bytes.destroy());
  });
  tell(`restored the backup of ${createdAt} to ${database}: ${plural(rows, "row")}`);
  return EXIT.ok;
}
