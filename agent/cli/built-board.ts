import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { BoardModule, DatabasePlace } from "@/core/schema/board-server";
import { UnfinishedError, UsageError } from "../shared/exit";
import { NOT_IN_THE_ARCHIVE, packageRoot, stateDirectory } from "../shared/paths";

/** Calls into the built board, whose failures are messages for the user. */
export async function withBoard<T>(
  data: string | undefined,
  work: (board: BoardModule, place: DatabasePlace) => Promise<T>,
): Promise<T> {
  const root = packageRoot();
  const entry = join(root, "dist", "board", "main.js");
  if (!existsSync(join(root, "prisma"))) throw new UsageError(`the board ${NOT_IN_THE_ARCHIVE}`);
  if (!existsSync(entry)) throw new UsageError(`the board is not built yet. Run \`npm run build\` in ${root}`);
  const board = (await import(pathToFileURL(entry).href)) as BoardModule;
  try {
    return await work(board, { root, data: resolve(data ?? join(stateDirectory(), "data")) });
  } catch (error) {
    if (error instanceof UnfinishedError) throw error;
    throw new UsageError(error instanceof Error ? error.message : String(error));
  }
}
