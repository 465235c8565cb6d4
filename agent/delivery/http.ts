import type { IncomingMessage } from "node:http";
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

export const statusOf = ({ statusCode = 0 }: IncomingMessage): number => statusCode;

export const isSuccess = (response: IncomingMessage): boolean => statusOf(response) >= 200 && statusOf(response) < 300;
