import type { NextRequest } from "next/server";
import { refuseCrossSite } from "@/app/_server/platform/http/cross-site";
import { Refusal } from "@/app/_server/platform/http/refusal";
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
