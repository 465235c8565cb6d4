import type { NextRequest } from "next/server";
import { Refusal } from "../http/refusal";
import { originOf } from "../http/urls";
import { type Principal, principalOfSession, principalOfToken } from "./principal";

/** The principal behind a request to a route, by bearer token or by session. */
export async function requirePrincipal(request: NextRequest): Promise<Principal> {
  const token = bearerOf(request.headers);
  if (token !== undefined)
    return (await principalOfToken(token)) ?? refuse("this board does not know that token, or it was revoked");
  const principal = await principalOfSession(request.cookies);
  if (!principal) refuse("sign in, or send a token as `Authorization: Bearer TOKEN`");
  if (request.method !== "GET" && request.method !== "HEAD") refuseCrossSite(request.headers);
  return principal;
}

/** Other schemes are left alone: a proxy in front may ask for Basic credentials of its own. */
export function bearerOf(headers: Headers): string | undefined {
  return /^Bearer +(.+)$/i.exec(headers.get("authorization") ?? "")?.[1];
}

function refuse(message: string): never {
  throw new Refusal("unauthorized", message);
}

/**
 * SameSite does not keep out a page on another port of the same host. Browsers say where a write comes from, in one
 * header or the other; a request with neither is not a browser's, and no page can have forged it.
 */
export function refuseCrossSite(headers: Headers): void {
  const site = headers.get("sec-fetch-site");
  const origin = headers.get("origin");
  const own = site ? site === "same-origin" : origin === null || isOwnOrigin(origin, headers);
  if (!own) throw new Refusal("cross-site", "a page of another site may not write to the board");
}

function isOwnOrigin(origin: string, headers: Headers): boolean {
  return origin === originOf(headers) || (URL.canParse(origin) && new URL(origin).host === headers.get("host"));
}
