// The routes behind the forms of people who are not signed in yet. They are plain posts, and need no script.
import type { NextRequest } from "next/server";
import { readText } from "@/app/_server/platform/http/body";
import { refuseCrossSite } from "@/app/_server/platform/http/cross-site";
import { Refusal } from "@/app/_server/platform/http/refusal";
import { openRoute, type Route } from "./route";

type Fields = Partial<Record<string, string>>;

export interface Form {
  /** Gives the path to go on to. */
  submit(fields: Fields, request: NextRequest): Promise<string>;
  /** The page to go back to after a refusal. It knows the words for `error`, so that no link can put its own there. */
  back(fields: Fields, error: Refusal["code"]): [path: string, query: Fields];
}

export function formRoute(form: Form): Route {
  return openRoute(async (request) => {
    refuseCrossSite(request.headers);
    return answerForm(request, new URLSearchParams(await readText(request)), form);
  });
}

/** The same, with the fields in the address. */
export const linkRoute = (form: Form): Route =>
  openRoute((request) => answerForm(request, request.nextUrl.searchParams, form));

async function answerForm(request: NextRequest, given: URLSearchParams, form: Form): Promise<Response> {
  const fields = Object.fromEntries(given);
  try {
    return seeOther(await form.submit(fields, request));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // A script is better served by the status and Retry-After.
    if (error.code === "too-many" && !request.headers.get("accept")?.includes("text/html")) throw error;
    const [path, query] = form.back(fields, error.code);
    const told = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value.slice(0, 2000)]] : []));
    return seeOther(`${path}?${new URLSearchParams(told).toString()}`);
  }
}

/** A path stays relative, so it also holds through a proxy or an SSH tunnel. */
function seeOther(location: string): Response {
  return new Response(null, { status: 303, headers: { location, "cache-control": "no-store" } });
}
