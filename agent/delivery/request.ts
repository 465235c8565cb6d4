import type { IncomingMessage } from "node:http";
import { causeOf, UnfinishedError, UsageError } from "../shared/exit";
import { findBoard, NO_BOARD } from "./board";
import { callBoard, isSuccess, readAnswer } from "./http";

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

  const { status, said } = await readAnswer(response).catch(() => ({ status: 500, said: "its answer was cut short" }));
  const message = `${board.url} answered ${response.statusCode}: ${said}`;
  throw status < 500 ? new UsageError(message) : new UnfinishedError(message);
}
