import { getRuntime } from "../runtime";

export const findingPath = (slug: string, id: number | string): string => `/p/${slug}/findings/${id}`;
export const runPath = (slug: string, id: number | string): string => `/p/${slug}/runs/${id}`;
export const comparePath = (slug: string, before: string, after: string): string =>
  `/p/${slug}/compare?${new URLSearchParams({ before, after })}`;

/** The page that tells what a pull request's comment does. */
export function checkPath(slug: string, { commit, pr }: { commit: string | null; pr: number | null }): string {
  return `/p/${slug}/check?${new URLSearchParams({ ...(pr && { pr: `${pr}` }), ...(commit && { commit }) })}`;
}

/** The board's address as the sender of a request knows it. Next's `request.url` names the bound address instead. */
export function originOf(headers: Headers): string {
  const scheme = headers.get("x-forwarded-proto")?.startsWith("https") ? "https" : "http";
  const host = (headers.get("x-forwarded-host") ?? headers.get("host"))?.split(",")[0];
  return getRuntime().publicUrl ?? `${scheme}://${host}`;
}

/** `path` if it stays on the board however a browser reads it, else the front page. */
export function onSitePath(path: string | null | undefined): string {
  const base = "http://board.invalid";
  if (!path?.startsWith("/") || !URL.canParse(path, base)) return "/";
  const url = new URL(path, base);
  // "/.//host" resolves to the path "//host", which a browser takes for another site.
  return url.origin === base && !url.pathname.startsWith("//") ? url.pathname + url.search + url.hash : "/";
}

/** The header in which the server tells pages what was asked for, which Next does not. */
export const REQUESTED_PATH_HEADER = "x-raceboard-path";

/** A copy of something whose `url` is a path, with the whole address. */
export function withOrigin<T extends { url: string }>(headers: Headers, item: T): T {
  return { ...item, url: originOf(headers) + item.url };
}
