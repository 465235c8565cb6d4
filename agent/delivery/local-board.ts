import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { writeWhole } from "../shared/files";
import { stateDirectory } from "../shared/paths";

const localBoardSchema = z.object({ url: z.url(), token: z.string(), pid: z.number() });

/** How `raceboard serve` lets the same user's agent upload with no set-up. */
export type LocalBoard = z.infer<typeof localBoardSchema>;

const addressFile = (): string => join(stateDirectory(), "board.json");

export const announceLocalBoard = (board: LocalBoard): Promise<void> =>
  writeWhole(addressFile(), JSON.stringify(board));

/** Takes back this process's announcement, unless a later board has replaced it. */
export async function withdrawLocalBoard(): Promise<void> {
  if ((await findLocalBoard())?.pid === process.pid) await rm(addressFile(), { force: true });
}

/** The board that this user runs, if its process is alive: a dead board's port may be anyone's by now. */
export async function findLocalBoard(): Promise<LocalBoard | null> {
  try {
    const board = localBoardSchema.parse(JSON.parse(await readFile(addressFile(), "utf8")));
    process.kill(board.pid, 0);
    return board;
  } catch {
    return null;
  }
}
