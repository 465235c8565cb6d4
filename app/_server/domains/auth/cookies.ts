import { cookies, headers } from "next/headers";
import { originOf } from "@/app/_server/platform/http/urls";
import { getRuntime } from "@/app/_server/platform/runtime";

// Browsers share cookies between ports, so each board needs names of its own.
export const accountCookiePrefix = (): string => `raceboard_${getRuntime().boardId}`;
export const accountCookieName = (): string => `${accountCookiePrefix()}.session_token`;
export const knownBrowserCookieName = (): string => `${accountCookiePrefix()}.known`;
/** Of a session that began with the printed link or a board's token, and has no account. */
export const linkCookieName = (): string => `raceboard_session_${getRuntime().boardId}`;

/** For a route or a server action. */
export async function setCookie(name: string, value: string, maxAge: number | undefined): Promise<void> {
  const secure = originOf(await headers()).startsWith("https:");
  // Strict would sign out everyone who follows a link from a pull request.
  (await cookies()).set(name, value, { httpOnly: true, sameSite: "lax", secure, path: "/", maxAge });
}

/** Hands the browser the cookies of one of the library's answers. */
export async function passCookies(answer: Headers): Promise<void> {
  const { parseSetCookieHeader } = await import("better-auth/cookies");
  for (const line of answer.getSetCookie()) {
    for (const [name, cookie] of parseSetCookieHeader(line)) await setCookie(name, cookie.value, cookie["max-age"]);
  }
}
