import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { Upload } from "@/core/schema/upload";
import { type Board, findBoard } from "@/agent/delivery/board";
import { type Call, callBoard, readAnswer } from "@/agent/delivery/http";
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
    const { status, json, said, headers } = await call({ ...board, token: undefined }, "health", patienceMs);
    if (status !== 200 || !healthSchema.safeParse(json).success) {
      const fix = status >= 500 ? "See the board's log." : "Set RACEBOARD_URL to the board's own address.";
      return [lacks("board", "failed", `${board.url} is not a working board: it answered ${status} ${said}`, fix)];
    }
    const clock = checkClock(headers.date);
    const implied = tokenMark && (await projectOfToken(board, AbortSignal.timeout(patienceMs)));
    return [ok("board", board.url), await checkToken(board, implied || project, patienceMs), clock];
  } catch (error) {
    if (error instanceof UsageError) return [lacks("board", "failed", error.message, "Correct the variable.")];
    const fix = `Check RACEBOARD_URL and the firewall; for a private authority set NODE_EXTRA_CA_CERTS. ${OFFLINE}`;
    return [lacks("board", "failed", `cannot be reached: ${causeOf(error)}`, fix)];
  }
}

async function call(board: Board, path: string, patienceMs: number, init: Omit<Call, "signal"> = { method: "GET" }) {
  return readAnswer(await callBoard(board, path, { ...init, signal: AbortSignal.timeout(patienceMs) }));
}

/** An agent's token can only upload. The board judges the token before the body, so an empty one tests it harmlessly. */
async function checkToken(board: Board, project: string, patienceMs: number): Promise<Check> {
  const fix = `Set RACEBOARD_TOKEN to an agent token of the project "${project}", or name another with --project.`;
  if (!board.token) return lacks("token", "failed", "none is set", fix);
  const { status, code, said } = await call(board, `projects/${project}/uploads/${randomUUID()}`, patienceMs, {
    method: "PUT",
    body: "{}",
  });
  if (code === "invalid") return ok("token", `may upload to "${project}"`);
  const isBusy = status === 429 || status >= 500;
  if (isBusy) return lacks("token", "warning", `not tested: the board answered ${status} ${said}`, "Try again later.");
  return lacks("token", "failed", `the board answered ${status} ${said}`, fix);
}

function checkClock(date: string | undefined): Check {
  const ahead = Math.round((Date.now() - Date.parse(date ?? "")) / 1000);
  if (Number.isNaN(ahead)) return lacks("clock", "warning", "not tested", "Let the proxy pass the Date header.");
  if (Math.abs(ahead) <= MAX_SKEW_S) return ok("clock", `within ${MAX_SKEW_S} s of the board's`);
  const detail = `${Math.abs(ahead)} s ${ahead > 0 ? "ahead of" : "behind"} the board's, so runs may be misordered`;
  return lacks("clock", "warning", detail, "Turn on time synchronization: timedatectl set-ntp true.");
}
