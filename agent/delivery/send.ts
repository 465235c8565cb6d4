import { setTimeout as sleep } from "node:timers/promises";
import { type Receipt, receiptSchema } from "@/core/schema/upload";
import { causeOf } from "../shared/exit";
import type { Board } from "./board";
import { type Answer, callBoard, readAnswer } from "./http";
import { type Parcel, readdress } from "./spool";
import { projectOfToken } from "./token";
import { markOf } from "../shared/secrets/token-mark";

export interface Failure {
  /** `refused` will not pass by waiting, `busy` may, and `unreachable` holds for any other upload too. */
  kind: "refused" | "busy" | "unreachable";
  cause: string;
  retryAfterMs?: number;
}

export type Sending = { receipt: Receipt; project: string } | { failure: Failure };

/** About eight seconds in all: enough for a board to restart, and little to wait for one that is down. */
const BACKOFF_MS = [250, 500, 1000, 2000, 4000];

/** Sends until the board acknowledges or refuses, or time is up. The upload's id makes a repeat harmless. */
export async function send(parcel: Parcel, board: Board, timeoutMs: number, cancel?: AbortSignal): Promise<Sending> {
  const deadline = Date.now() + timeoutMs;
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(new Error(`no answer within ${timeoutMs / 1000} s`)), timeoutMs);
  const onCancel = (): void => stop.abort(new Error("interrupted"));
  if (cancel?.aborted) onCancel();
  cancel?.addEventListener("abort", onCancel);
  try {
    for (let failures = 0; ;) {
      const result = await attempt(parcel, board, stop.signal);
      if ("receipt" in result || result.failure.kind === "refused") return result;
      // A board that says when to come back is alive, and worth the whole time.
      const wait = result.failure.retryAfterMs ?? BACKOFF_MS[failures++];
      if (wait === undefined || Date.now() + wait >= deadline) return result;
      // The jitter keeps a fleet from coming back all at once.
      await sleep(wait + Math.random() * Math.min(wait / 4, 1000), undefined, { signal: stop.signal }).catch(() => {});
      if (stop.signal.aborted) return result;
    }
  } finally {
    clearTimeout(timer);
    cancel?.removeEventListener("abort", onCancel);
  }
}

async function attempt(parcel: Parcel, board: Board, signal: AbortSignal): Promise<Sending> {
  try {
    // A spool may hold the results of other projects' jobs, so only the token that a result was made with claims it.
    const isClaimed = parcel.tokenMark !== undefined && parcel.tokenMark === markOf(board.token);
    const project = (isClaimed && (await projectOfToken(board, signal))) || parcel.project;
    const { body } = await readdress(parcel, project);
    const call = { method: "PUT", headers: { "content-encoding": "gzip" }, body, signal } as const;
    const answer = await readAnswer(await callBoard(board, `projects/${project}/uploads/${parcel.id}`, call));
    const receipt = receiptSchema.safeParse(answer.json).data;
    return answer.ok && receipt?.id === parcel.id ? { receipt, project } : { failure: failureOf(answer, board) };
  } catch (error) {
    const cause = causeOf(signal.aborted ? signal.reason : error);
    return { failure: { kind: "unreachable", cause: `cannot reach ${board.url}: ${cause}` } };
  }
}

function failureOf({ status, ok, said, headers }: Answer, board: Board): Failure {
  const cause = `${board.url} answered ${status}: ${said}`;
  if (status >= 500 || status === 408 || status === 429) {
    return { kind: "busy", cause, retryAfterMs: retryAfter(headers["retry-after"]) };
  }
  const { location } = headers;
  let hint = "";
  if (ok) hint = ", but with no receipt for this upload. Is RACEBOARD_URL the board's address?";
  else if (location) hint = `, a redirect to ${location}. Set RACEBOARD_URL to the board's own address`;
  else if (status === 401 || status === 403) hint = ` (${board.token ? "check" : "set"} RACEBOARD_TOKEN)`;
  return { kind: "refused", cause: cause + hint };
}

/** The header holds seconds or a date. */
function retryAfter(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const wait = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return wait > 0 ? wait : undefined;
}
