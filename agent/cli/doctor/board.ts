import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { z } from "zod";
import { apiErrorSchema, type Upload } from "@/core/schema/upload";
import { parseJson } from "@/core/base/json";
import { type Board, findBoard } from "@/agent/delivery/board";
import { type Call, callBoard, isSuccess, statusOf } from "@/agent/delivery/http";
import { projectOfToken } from "@/agent/delivery/token";
import { causeOf, UsageError } from "@/agent/shared/exit";
import { type Check, lacks, ok } from "./check";

const PATIENCE_MS = 15_000;
/** Runs are put in order by the nodes' clocks. */
const MAX_SKEW_S = 60;

const healthSchema = z.object({ status: z.literal("ok") });

const OFFLINE = "A node with no network keeps its results in the spool, for raceboard upload elsewhere.";

/** The board, and if it answers, the token and the clock. */
export async function checkBoard(
  { project, tokenMark }: Pick<Upload, "project" | "tokenMark">,
  timeoutMs: number,
): Promise<Check[]> {
  const patienceMs = Math.min(timeoutMs, PATIENCE_MS);
  try {
    const board = await findBoard();
    if (!board) return [lacks("board", "warning", "none is set", `Set RACEBOARD_URL and RACEBOARD_TOKEN. ${OFFLINE}`)];
    const { response, answer, said } = await call({ ...board, token: undefined }, "health", patienceMs);
    if (!isSuccess(response) || !healthSchema.safeParse(answer).success) {
      const fix = statusOf(response) >= 500 ? "See the board's log." : "Set RACEBOARD_URL to the board's own address.";
      return [lacks("board", "failed", `${board.url} is not a working board: it answered ${said}`, fix)];
    }
    const clock = checkClock(response.headers.date);
    const implied = tokenMark && (await projectOfToken(board, AbortSignal.timeout(patienceMs)));
    return [ok("board", board.url), await checkToken(board, implied || project, patienceMs), clock];
  } catch (error) {
    if (error instanceof UsageError) return [lacks("board", "failed", error.message, "Correct the variable.")];
    const fix = `Check RACEBOARD_URL and the firewall; for a private authority set NODE_EXTRA_CA_CERTS. ${OFFLINE}`;
    return [lacks("board", "failed", `cannot be reached: ${causeOf(error)}`, fix)];
  }
}

async function call(board: Board, path: string, patienceMs: number, init: Omit<Call, "signal"> = { method: "GET" }) {
  const signal = AbortSignal.timeout(patienceMs);
  const response = await callBoard(board, path, { ...init, signal });
  const answer = parseJson(await text(response));
  const refusal = apiErrorSchema.safeParse(answer).data?.error;
  return { response, answer, refusal, said: `${statusOf(response)} ${refusal?.message ?? response.statusMessage}` };
}

/** An agent's token can only upload. The board judges the token before the body, so an empty one tests it harmlessly. */
async function checkToken(board: Board, project: string, patienceMs: number): Promise<Check> {
  const fix = `Set RACEBOARD_TOKEN to an agent token of the project "${project}", or name another with --project.`;
  if (!board.token) return lacks("token", "failed", "none is set", fix);
  const { response, refusal, said } = await call(board, `projects/${project}/uploads/${randomUUID()}`, patienceMs, {
    method: "PUT",
    body: "{}",
  });
  if (refusal?.code === "invalid") return ok("token", `may upload to "${project}"`);
  const isBusy = statusOf(response) === 429 || statusOf(response) >= 500;
  if (isBusy) return lacks("token", "warning", `not tested: the board answered ${said}`, "Try again later.");
  return lacks("token", "failed", `the board answered ${said}`, fix);
}

function checkClock(date: string | undefined): Check {
  const ahead = Math.round((Date.now() - Date.parse(date ?? "")) / 1000);
  if (Number.isNaN(ahead)) return lacks("clock", "warning", "not tested", "Let the proxy pass the Date header.");
  if (Math.abs(ahead) <= MAX_SKEW_S) return ok("clock", `within ${MAX_SKEW_S} s of the board's`);
  const detail = `${Math.abs(ahead)} s ${ahead > 0 ? "ahead of" : "behind"} the board's, so runs may be misordered`;
  return lacks("clock", "warning", detail, "Turn on time synchronization: timedatectl set-ntp true.");
}
