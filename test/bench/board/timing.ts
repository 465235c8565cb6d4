import { ADMIN_TOKEN, type Board } from "../../support/board";

export const round = (value: number, digits = 1) => Number(value.toFixed(digits));

export async function millisecondsOf(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export const percentile = (times: number[], share: number) =>
  times.toSorted((a, b) => a - b)[Math.ceil(times.length * share) - 1];

/** The answer of the API, read to its last byte. A refusal would be quick, and is no measurement. */
export async function ask(board: Board, path: string, init: RequestInit & { duplex?: "half" } = {}) {
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}`, ...init.headers };
  const response = await fetch(`${board.url}/api/v1${path}`, { ...init, headers });
  const text = await response.text();
  if (!response.ok) throw new Error(`${path}: ${response.status} ${text}\n${board.output()}`);
  return text;
}
