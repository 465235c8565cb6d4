// Accounts for tests, made the way that people make them, and the calls that their browsers send.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Board } from "./board";

export const PASSWORD = "a password of the tests";

export type Credentials = Record<string, string>;

export const bearer = (token: string): Credentials => ({ authorization: `Bearer ${token}` });
export const tokenOf = (link: string) => new URL(link).searchParams.get("token")!;

export function fetchFrom(board: Board, path: string, headers: Credentials = {}, init: RequestInit = {}) {
  return fetch(board.url + path, { redirect: "manual", headers, ...init });
}

/** Posts a form, and tells where that leads and which cookies it gives. */
export async function postForm(board: Board, path: string, fields: Record<string, string>, headers: Credentials = {}) {
  const response = await fetchFrom(board, path, headers, { method: "POST", body: new URLSearchParams(fields) });
  const cookies = response.headers.getSetCookie().map((line) => line.split(";")[0]);
  return { response, to: response.headers.get("location"), session: { cookie: cookies.join("; ") } };
}

export async function invite(board: Board, slug: string, role: string, as?: Credentials) {
  return (await board.api("POST", `/projects/${slug}/invitations`, { role }, as)).body;
}

/** A new account with a role in a project, signed in. */
export async function newMember(board: Board, slug: string, role: string, name = `the ${role}`) {
  const email = `${randomUUID().slice(0, 8)}@example.org`;
  const token = tokenOf((await invite(board, slug, role)).url);
  const { session, to } = await postForm(board, "/invitation/accept", { token, name, email, password: PASSWORD });
  const member = (await board.api("GET", `/projects/${slug}/members`)).body.items.find((it) => it.email === email);
  if (!member) throw new Error(`No account was made: ${to}\n${board.output()}`);
  return { id: member.id as string, email, session };
}

export async function newAgentToken(board: Board, slug: string) {
  return (await board.api("POST", `/projects/${slug}/tokens`, { name: "nightly" })).body;
}

/** Every server action of the built board, from Next's own list of them. */
export function serverActions() {
  const pages = join(import.meta.dirname, "../..", process.env.NEXT_DIST_DIR || ".next");
  const manifest = JSON.parse(readFileSync(join(pages, "server/server-reference-manifest.json"), "utf8"));
  return Object.entries<{ workers: object; filename: string; exportedName: string }>(manifest.node).map(
    ([id, { workers, filename, exportedName }]) => ({
      ...{ id, file: filename, name: exportedName },
      page:
        Object.keys(workers)[0]
          .replace(/^app|\/page$/g, "")
          .replace(/\[\w+\]/g, "1") || "/",
    }),
  );
}

/** Calls a server action as a browser would, though from a page that has nothing to do with its arguments. */
export async function callAction(board: Board, name: string, args: unknown[], as: Credentials) {
  const { id, page } = serverActions().find((action) => action.name === name)!;
  const response = await fetchFrom(
    board,
    page,
    { "next-action": id, ...as },
    { method: "POST", body: JSON.stringify(args) },
  );
  const text = await response.text();
  const error: string | undefined = JSON.parse(/^\w+:(\{"error":".*"\})$/m.exec(text)?.[1] ?? "{}").error;
  return { status: response.status, text, error, to: response.headers.get("x-action-redirect")?.split(";")[0] };
}

export async function newPersonalToken(board: Board, session: Credentials) {
  const { text } = await callAction(board, "createPersonalTokenAction", [{ name: "laptop" }], session);
  return /rbp_\w+/.exec(text)![0];
}
