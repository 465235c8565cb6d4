import type { IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import { apiErrorSchema } from "@/core/schema/upload";
import { causeOf, UnfinishedError, UsageError } from "../shared/exit";
import { findBoard, NO_BOARD } from "./board";
import { callBoard, isSuccess, statusOf } from "./http";

/** For the answer to begin. A long one may then take its time. */
const PATIENCE_MS = 120_000;

/** Asks the board about a project, with a POST if there is a body. Throws unless it answers with success. */
export async function askBoard(project: string, path: string, body?: unknown): Promise<IncomingMessage> {
  const board = await findBoard();
  if (!board) throw new UsageError(NO_BOARD);
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(new Error(`no answer within ${PATIENCE_MS / 1000} s`)), PATIENCE_MS);
  const response = await callBoard(board, `projects/${project}/${path}`, {
    method: body === undefined ? "GET" : "POST",
    body: JSON.stringify(body),
    signal: stop.signal,
  })
    .catch((error: unknown) => {
      throw new UnfinishedError(`cannot reach ${board.url}: ${causeOf(error)}`);
    })
    .finally(() => clearTimeout(timer));
  if (isSuccess(response)) return response;

  const said = apiErrorSchema.safeParse(await json(response).catch(() => null)).data?.error.message;
  const message = `${board.url} answered ${statusOf(response)}: ${said ?? response.statusMessage}`;
  throw statusOf(response) < 500 ? new UsageError(message) : new UnfinishedError(message);
}
