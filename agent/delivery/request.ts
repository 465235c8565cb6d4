import { apiErrorSchema } from "@/core/schema/upload";
import { causeOf, UnfinishedError, UsageError } from "../exit";
import { findBoard, NO_BOARD } from "./board";

/** For the answer to begin. A long one may then take its time. */
const PATIENCE_MS = 120_000;

/** Asks the board about a project, with a POST if there is a body. Throws unless it answers with success. */
export async function askBoard(project: string, path: string, body?: unknown): Promise<Response> {
  const board = await findBoard();
  if (!board) throw new UsageError(NO_BOARD);
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(new Error(`no answer within ${PATIENCE_MS / 1000} s`)), PATIENCE_MS);
  const response = await fetch(`${board.url}/api/v1/projects/${project}/${path}`, {
    method: body === undefined ? "GET" : "POST",
    headers: { "content-type": "application/json", ...(board.token && { authorization: `Bearer ${board.token}` }) },
    body: JSON.stringify(body),
    redirect: "manual",
    signal: stop.signal,
  })
    .catch((error: unknown) => {
      throw new UnfinishedError(`cannot reach ${board.url}: ${causeOf(error)}`);
    })
    .finally(() => clearTimeout(timer));
  if (response.ok) return response;

  const said = apiErrorSchema.safeParse(await response.json().catch(() => null)).data?.error.message;
  const message = `${board.url} answered ${response.status}: ${said ?? response.statusText}`;
  throw response.status < 500 ? new UsageError(message) : new UnfinishedError(message);
}
