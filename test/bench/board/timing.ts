import { expect } from "vitest";
import { ADMIN_TOKEN, type Board } from "../../support/board";
import type { Requests } from "./requests";

export const round = (value: number, digits = 1) => Number(value.toFixed(digits));

export async function millisecondsOf(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export const percentile = (times: number[], share: number) =>
  times.toSorted((a, b) => a - b)[Math.ceil(times.length * share) - 1];

/** Kinds take turns, so that whatever else the machine does falls on all alike. A first round loads their code. */
export async function timeInTurns(requests: Requests, samples: number, get: (path: string) => Promise<unknown>) {
  const times = Object.fromEntries(Object.keys(requests).map((name) => [name, [] as number[]]));
  for (let n = 0; n <= samples; n++) {
    for (const [name, path] of Object.entries(requests)) {
      const time = await millisecondsOf(() => get(path(n)));
      if (n > 0) times[name].push(time);
    }
  }
  return times;
}

/** Prints a row for each kind, and fails for each one that misses the bound. */
export function expectWithin(bound: number, times: Record<string, number[]>, at: "median" | "p95" | "worst" = "p95") {
  const table = Object.entries(times).map(([name, each]) => {
    const [median, p95, worst] = [0.5, 0.95, 1].map((share) => round(percentile(each, share), 0));
    return { name, median, p95, worst, bound: `${at} < ${bound}` };
  });
  console.table(table);
  expect.soft(table.filter((row) => !(row[at] < bound))).toEqual([]);
}

/** The answer of the API, read to its last byte. A refusal would be quick, and is no measurement. */
export async function ask(board: Board, path: string, init: RequestInit & { duplex?: "half" } = {}) {
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}`, ...init.headers };
  const response = await fetch(`${board.url}/api/v1${path}`, { ...init, headers });
  const text = await response.text();
  if (!response.ok) throw new Error(`${path}: ${response.status} ${text}\n${board.output()}`);
  return text;
}
