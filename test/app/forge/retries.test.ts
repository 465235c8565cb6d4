import { expect, test } from "vitest";
import { failureOf, retryOf } from "@/app/_server/platform/deliveries/failure";

const NOW = { date: new Date(1e12).toUTCString() };
const retry = (status: number, headers: Record<string, string> = {}, said = "", earlier = 0) =>
  retryOf(failureOf({ status, headers: new Headers({ ...NOW, ...headers }) }, said, ""), earlier);
const limit = (remaining: string) => ({ "x-ratelimit-remaining": remaining, "x-ratelimit-reset": `${1e9 + 900}` });

test("Retry-After comes first, in seconds or as a date, then the reset of a limit that is used up", () => {
  expect(retry(403, { "retry-after": "7", ...limit("0") })).toEqual({
    givesUp: false,
    waitMs: 7000,
    pausesChannel: true,
  });
  expect(retry(503, { "retry-after": new Date(1e12 + 9000).toUTCString() }).waitMs).toBe(9000);
  expect(retry(403, limit("0")).waitMs).toBe(900_000);
});

test("a limit that names no time waits a minute, and twice as long each time, up to an hour", () => {
  const waits = [0, 1, 2, 12].map((earlier) => retry(403, limit("4000"), "a secondary rate limit", earlier));
  expect(waits.map(({ waitMs }) => waitMs / 60_000)).toEqual([1, 2, 4, 60]);
  expect(waits[0].pausesChannel).toBe(true);
  expect(retry(429, { "retry-after": "soon" }).waitMs).toBe(60_000);
});

test("a refusal gives up at once, a bare 403 after five attempts, and a server's error after twenty", () => {
  expect([401, 404, 422].map((status) => retry(status).givesUp)).toEqual([true, true, true]);
  expect([3, 4].map((earlier) => retry(403, {}, "", earlier).givesUp)).toEqual([false, true]);
  expect([18, 19].map((earlier) => retry(502, {}, "", earlier).givesUp)).toEqual([false, true]);
  expect(retry(409)).toEqual({ givesUp: false, waitMs: 1000, pausesChannel: false });
});
