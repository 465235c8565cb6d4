import type { ReadyBoard } from "@/core/schema/board-server";
import { withBoard } from "../built-board";
import { causeOf, EXIT } from "@/agent/shared/exit";
import { announceLocalBoard, withdrawLocalBoard } from "@/agent/delivery/local-board";
import { tell } from "@/agent/shared/terminal";

/** For the last lines of the log to be read. */
const EXIT_LIMIT_MS = 1000;

/** Runs the board in this very process, so that killing it, however rudely, frees the port and the data. */
export async function serve({ data, host, port }: { data?: string; host: string; port: number }): Promise<number> {
  try {
    await withBoard(data, ({ runBoard }, place) => {
      // A command ends at an uncaught error. A server logs it, as Next does, and answers the next request.
      process.removeAllListeners("uncaughtException");
      return runBoard({ ...place, host, port, onReady });
    });
    return EXIT.ok;
  } finally {
    await withdrawLocalBoard();
    // A query that hangs, or a log that nobody reads, would keep the process alive.
    setTimeout(() => process.exit(), EXIT_LIMIT_MS).unref();
  }
}

async function onReady({ url, signInUrl, localToken, database }: ReadyBoard): Promise<void> {
  await announceLocalBoard({ url, token: localToken, pid: process.pid }).catch((error: unknown) =>
    tell(`agents on this machine will need RACEBOARD_URL and RACEBOARD_TOKEN: ${causeOf(error)}`),
  );
  console.log(`Raceboard is running at ${url}\n  Data:    ${database}\n  Sign in: ${signInUrl}`);
}
