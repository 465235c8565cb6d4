// An agent's token uploads to one project, so a result that names none belongs to that of the token it was made with.
import { text } from "node:stream/consumers";
import { tokenFactsSchema } from "@/core/schema/upload";
import { parseJson } from "@/core/base/json";
import type { Board } from "./board";
import { callBoard, statusOf } from "./http";

/** Undefined if the token is no agent's, or the board does not say. */
export async function projectOfToken(board: Board, signal: AbortSignal): Promise<string | undefined> {
  const response = await callBoard(board, "token", { method: "GET", signal });
  const answer = parseJson(await text(response));
  if (statusOf(response) >= 500)
    throw new Error(`it answered ${statusOf(response)} when asked for the token's project`);
  return tokenFactsSchema.safeParse(answer).data?.project ?? undefined;
}
