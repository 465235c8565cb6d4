import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { parseJson } from "@/core/base/json";
import { apiErrorSchema } from "@/core/schema/upload";
import type { Board } from "./board";

export interface Call {
  method: "GET" | "POST" | "PUT";
  signal: AbortSignal;
  /** JSON. */
  body?: string | Buffer;
  headers?: Record<string, string>;
}

/**
 * Calls the board's API, and gives the answer once it begins. Not with fetch, which on Node 20 can wait for ever after a
 * dropped connection, deaf to its signal. This follows no redirect either: source lines and the token go to the address
 * that the user gave, and no other.
 */
export async function callBoard(board: Board, path: string, call: Call): Promise<IncomingMessage> {
  const { method, signal, body } = call;
  const url = `${board.url}/api/v1/${path}`;
  const { request } = url.startsWith("https:") ? await import("node:https") : await import("node:http");
  const headers = {
    "content-type": "application/json",
    "user-agent": "raceboard",
    ...(board.token && { authorization: `Bearer ${board.token}` }),
    ...call.headers,
  };
  return new Promise((resolve, reject) => {
    request(url, { method, headers, signal }, resolve)
      .on("error", (error) => reject(signal.aborted ? (signal.reason as Error) : error))
      .end(body);
  });
}

export const isSuccess = ({ statusCode = 0 }: IncomingMessage): boolean => statusCode >= 200 && statusCode < 300;

export interface Answer extends Pick<IncomingMessage, "headers"> {
  status: number;
  ok: boolean;
  json: unknown;
  /** The API's name for what went wrong. */
  code?: string;
  /** Its words for that, or else the status line's. */
  said?: string;
}

export async function readAnswer(response: IncomingMessage): Promise<Answer> {
  const { statusCode: status = 0, statusMessage, headers } = response;
  const json = parseJson(await text(response));
  const { code, message = statusMessage } = apiErrorSchema.safeParse(json).data?.error ?? {};
  return { status, ok: isSuccess(response), headers, json, code, said: message };
}
