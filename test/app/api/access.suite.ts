import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { ADMIN_TOKEN } from "../../support/board";
import { addressOf, fault, newSlug, runOf, uploadOf } from "../uploads";
import { board, cookie } from "./board";

const V1 = join(import.meta.dirname, "../../../app/api/v1");

/** Every method of every route but the health check, read from the source so that a new one cannot be missed. */
const closedRoutes = readdirSync(V1, { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith("route.ts") && !file.startsWith("health"))
  .flatMap((file) => {
    const methods = readFileSync(join(V1, file), "utf8").match(/\b(GET|POST|PUT|PATCH|DELETE)\b/g) ?? [];
    return methods.map((method) => [method, `/${dirname(file).replace(/\[\w+\]/g, "1")}`]);
  });

const visit = (url: string, init: RequestInit = {}) => fetch(url, { redirect: "manual", ...init });

const linkToken = () => new URL(board.signInUrl).searchParams.get("token")!;

it("binds to loopback, and answers the health check with no token", async () => {
  expect(new URL(board.url).hostname).toBe("127.0.0.1");
  expect(await board.api("GET", "/health", undefined, {})).toEqual({ status: 200, body: { status: "ok" } });
});

it("refuses every other route without a token or session that it issued", async () => {
  expect(closedRoutes.length).toBeGreaterThanOrEqual(7);
  const strangers = [
    {},
    { authorization: "Bearer " },
    { authorization: "Bearer wrong" },
    { authorization: `Bearer ${linkToken()}` },
    { cookie: cookie.replace(/=.*/, "=wrong") },
    { cookie: cookie.replace(/=.*/, `=${linkToken()}`) },
  ];
  for (const [method, path] of closedRoutes) {
    for (const headers of strangers) {
      const { status, body } = await board.api(method, path, undefined, headers);
      expect([method, path, status, body.error?.code]).toEqual([method, path, 401, "unauthorized"]);
    }
  }
});

it("lets the same user's agent upload, by a token that others cannot read", async () => {
  const upload = uploadOf(newSlug(), [runOf([fault("fill")])]);
  const { status } = await board.api("PUT", addressOf(upload), upload, {
    authorization: `Bearer ${board.localToken}`,
  });
  expect(status).toBe(201);
  expect(statSync(join(board.env.XDG_STATE_HOME, "raceboard", "board.json")).mode & 0o077).toBe(0);
});

it("signs in by a link that was fetched before, with a cookie that scripts cannot read", async () => {
  const response = await visit(`${board.signInUrl}&next=${encodeURIComponent("/p/a/findings?q=x")}`);
  expect([response.status, response.headers.get("location")]).toEqual([303, "/p/a/findings?q=x"]);
  expect(response.headers.get("set-cookie")).toMatch(/HttpOnly; SameSite=lax/i);
  expect((await board.api("GET", "/projects", undefined, { cookie })).status).toBe(200);
});

it("signs in by a form that holds the link or the admin token, and by nothing else", async () => {
  const post = (token: string) =>
    visit(`${board.url}/sign-in/link`, { method: "POST", body: new URLSearchParams({ token }) });
  for (const token of [board.signInUrl, ADMIN_TOKEN]) expect((await post(token)).headers.has("set-cookie")).toBe(true);
  for (const token of ["", "wrong"]) {
    const { headers } = await post(token);
    expect([headers.get("set-cookie"), headers.get("location")]).toEqual([null, "/sign-in?error=link&next=%2F"]);
  }
});

it("never sends a browser to another site", async () => {
  for (const next of ["https://a.invalid", "//a.invalid", "/\\a.invalid", "/\t/a.invalid", "/.//a.invalid", "a"]) {
    const response = await visit(`${board.signInUrl}&next=${encodeURIComponent(next)}`);
    expect([next, response.headers.get("location")]).toEqual([next, "/"]);
  }
});

it("takes a session's writes only from its own pages", async () => {
  const create = async (headers: Record<string, string>) =>
    (await board.api("POST", "/projects", { slug: newSlug() }, { cookie, ...headers })).status;
  expect(await create({ origin: board.url })).toBe(201);
  expect(await create({ origin: board.url, "sec-fetch-site": "same-origin" })).toBe(201);
  expect(await create({ origin: "https://a.invalid" })).toBe(403);
  expect(await create({ origin: "null" })).toBe(403);
  expect(await create({ origin: "http://127.0.0.1:1", "sec-fetch-site": "same-site" })).toBe(403);
});

it("sends a stranger from a page to sign-in, remembering the page", async () => {
  const response = await visit(`${board.url}/p/a/findings/1?x=1`);
  expect(response.headers.get("location")).toBe(`/sign-in?next=${encodeURIComponent("/p/a/findings/1?x=1")}`);
});
