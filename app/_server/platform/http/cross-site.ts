import type { IncomingMessage, ServerResponse } from "node:http";
import { Refusal } from "./refusal";
import { originOf } from "./urls";

const crossSite = (): Refusal => new Refusal("cross-site", "a page of another site may not write to the board");

/**
 * SameSite does not keep out a page on another port of the same host. Browsers say where a write comes from, in one
 * header or the other; a request with neither is not a browser's, and no page can have forged it.
 */
function isCrossSite(headers: Headers): boolean {
  const site = headers.get("sec-fetch-site");
  const origin = headers.get("origin");
  return site ? site !== "same-origin" : origin !== null && !isOwnOrigin(origin, headers);
}

function isOwnOrigin(origin: string, headers: Headers): boolean {
  return origin === originOf(headers) || (URL.canParse(origin) && new URL(origin).host === headers.get("host"));
}

export function refuseCrossSite(headers: Headers): void {
  if (isCrossSite(headers)) throw crossSite();
}

/**
 * Decides ahead of Next whether a write to a page may go on, and answers it if not. Next would answer another site's
 * server action with 500, and so too the board's own behind a proxy that rewrites Host.
 */
export function admitsPageWrite(request: IncomingMessage, response: ServerResponse): boolean {
  if (request.method === "GET" || request.method === "HEAD" || request.url?.startsWith("/api/")) return true;
  const headers = new Headers();
  for (const [name, value] of Object.entries(request.headers)) headers.set(name, String(value));
  if (isCrossSite(headers)) {
    const { status, code, message } = crossSite();
    response
      .writeHead(status, { "content-type": "application/json" })
      .end(JSON.stringify({ error: { code, message } }));
    return false;
  }
  const { origin = "" } = request.headers;
  if (URL.canParse(origin)) request.headers["x-forwarded-host"] = new URL(origin).host;
  return true;
}
