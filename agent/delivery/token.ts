// An agent's token uploads to one project, so a result that names none belongs to that of the token it was made with.
import { tokenFactsSchema } from "@/core/schema/upload";
import type { Board } from "./board";
import { callBoard, readAnswer } from "./http";

/** Undefined if the token is no agent's, or the board does not say. */
export async function projectOfToken(board: Board, signal: AbortSignal): Promise<string | undefined> {
  const { status, json } = await readAnswer(await callBoard(board, "token", { method: "GET", signal }));
  if (status >= 500) throw new Error(`it answered ${status} when asked for the token's project`);
  return tokenFactsSchema.safeParse(json).data?.project ?? undefined;
}
