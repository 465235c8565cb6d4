import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { SIGNED_OUT } from "@/app/_server/platform/http/action-result";
import { ADMIN_TOKEN, type Board, startBoard } from "@/test/support/board";
import { startLoopback } from "@/test/support/loopback";
import {
  bearer,
  callAction,
  type Credentials,
  fetchFrom,
  newAgentToken,
  newMember,
  newPersonalToken,
} from "@/test/support/people";
import { newSlug } from "../uploads";
import { argumentsOf, bodyOf, fill, queryOf, SECRET, type Seed, seedProject } from "./requests";
import { actions, pages, routes } from "./surface";

/** In order of power. The outsider is an admin, but of another project. */
const PEOPLE = ["outsider", "viewer", "triager", "admin", "owner"];
const LOWEST = {
  member: "outsider",
  view: "viewer",
  triage: "triager",
  upload: "triager",
  admin: "admin",
  owner: "owner",
};
const below = (need: string) => PEOPLE.slice(0, PEOPLE.indexOf(LOWEST[need]));

const closedRoutes = routes.filter(({ need }) => need);
const closedPages = pages.filter(({ need }) => need);
const inProject = ({ need }: { need?: string }) => need !== "member" && need !== "owner";

let board: Board;
let receiver: Awaited<ReturnType<typeof startLoopback>>;
let own: Seed;
let other: Seed;
const sessions: Record<string, Credentials> = {};
const tokens: Record<string, Credentials> = {};
const agents: Record<string, Credentials> = {};
const roles: Record<string, string> = {};
const lobby = newSlug();

const newAccount = async () => (await newMember(board, lobby, "viewer")).id;
const seed = (member: string) => seedProject(board, receiver.origin, { ...roles, [member]: "viewer" }, member);

beforeAll(async () => {
  receiver = await startLoopback(() => ({ status: 200, body: "ok" }));
  board = await startBoard();
  await board.api("POST", "/projects", { slug: lobby });
  const ids: Record<string, string> = {};
  for (const person of PEOPLE) {
    const { id, session } = await newMember(board, lobby, "viewer", person);
    [ids[person], sessions[person], tokens[person]] = [id, session, bearer(await newPersonalToken(board, session))];
  }
  await board.api("PATCH", `/users/${ids.owner}`, { owner: true });
  for (const role of ["viewer", "triager", "admin"]) roles[ids[role]] = role;
  own = await seed(await newAccount());
  other = await seedProject(board, receiver.origin, { [ids.outsider]: "admin" }, ids.outsider);
  agents.own = bearer((await newAgentToken(board, own.slug)).token);
  agents.other = bearer((await newAgentToken(board, other.slug)).token);
});
afterAll(async () => {
  await board?.stop();
  receiver?.stop();
});

async function request({ method, path, name }: (typeof routes)[number], ids: Seed, as: Credentials) {
  const body = bodyOf(name, ids);
  const init = { method, body: body instanceof Uint8Array ? body : JSON.stringify(body) };
  const response = await fetchFrom(board, fill(path, ids, method) + queryOf(name), as, init as RequestInit);
  return { status: response.status, leaks: (await response.text()).includes(SECRET) };
}

/** As a document, and as the data that a navigation inside the board asks for. */
async function open(path: string, ids: Seed, as: Credentials) {
  const response = await fetchFrom(board, fill(path, ids), as);
  const data = await fetchFrom(board, fill(path, ids), { ...as, rsc: "1" }, { redirect: "follow" });
  const leaks = [await response.text(), await data.text()].some((text) => text.includes(SECRET));
  return { status: response.status, to: response.headers.get("location")?.split("?")[0], leaks };
}

/** All that a refused request could have changed. */
async function stateOf({ slug, finding }: Seed) {
  const parts = [
    "",
    "/findings",
    `/findings/${finding}/history`,
    `/findings/${finding}/transcripts`,
    "/suppressions",
    "/changes",
    "/members",
    "/invitations",
  ];
  const paths = ["/projects", "/users", ...parts.map((part) => `/projects/${slug}${part}`)];
  const tokenIds = (await board.api("GET", `/projects/${slug}/tokens`)).body.items.map(({ id }) => id);
  return [tokenIds, ...(await Promise.all(paths.map((path) => board.api("GET", path))))];
}

let used: Seed | undefined;

/** Making a project takes a dozen requests, so one serves until an earlier request has used up what this one needs. */
async function onSoundProject<Answer>(attempt: (ids: Seed) => Promise<Answer>, isRefusal: (answer: Answer) => boolean) {
  const answer = used && (await attempt(used));
  return answer && !isRefusal(answer) ? answer : attempt((used = await seed(own.member)));
}

async function expectNoChange(ids: Seed, attempts: () => Promise<void>) {
  const before = await stateOf(ids);
  await attempts();
  expect(await stateOf(ids)).toEqual(before);
}

describe("what each entry says that it needs", () => {
  test("only the ways in and the health check need nothing", () => {
    const all = [...routes, ...pages.map(({ path, need }) => ({ name: path, need })), ...actions()];
    expect(all.filter(({ need }) => !need).map(({ name }) => name)).toEqual([
      // The second asks for a token itself: an agent's will do, which no need describes.
      ...["GET /api/v1/health", "GET /api/v1/token"],
      ...["POST /invitation/accept", "POST /reset/password", "GET /sign-in/callback/oidc"],
      ...["GET /sign-in/link", "POST /sign-in/link", "GET /sign-in/oidc", "POST /sign-in/password"],
      ...["/invitation", "/reset", "/sign-in"],
    ]);
    expect(Math.min(closedRoutes.length, closedPages.length * 3, actions().length)).toBeGreaterThan(30);
  });

  test("a viewer writes nothing, an agent only uploads, and only admins and owners manage", () => {
    const needing = (need: string) => routes.filter((route) => route.need === need).map(({ name }) => name);
    const project = "/api/v1/projects/[slug]";
    expect(needing("view").filter((name) => !name.startsWith("GET "))).toEqual([
      `POST ${project}/suppressions/preview`,
    ]);
    expect(needing("upload").filter((name) => !/\/(logs|uploads\/\[id\])$/.test(name))).toEqual([]);
    expect(actions().filter(({ need }) => need === "view" || need === "upload")).toEqual([]);
    for (const { name, file, need } of actions()) {
      if (/\[slug\]|_components/.test(file))
        expect(need, name).toBe(/members|settings|upload/.test(file) ? "admin" : "triage");
      else expect(need, name).toBe(/admin/.test(file) || name === "loadSamplesAction" ? "owner" : "member");
    }
    for (const { path, need } of [...closedRoutes, ...closedPages]) {
      if (path.includes("[slug]")) expect(need, path).not.toBe("member");
      if (/members|invitations|tokens|deliveries|webhook|settings/.test(path)) expect(need, path).toBe("admin");
      if (/users|admin|metrics/.test(path)) expect(need, path).toBe("owner");
    }
  });
});

describe("every route", () => {
  test("refuses no token, another project's token and too low a role, and changes nothing", () =>
    expectNoChange(own, async () => {
      for (const route of closedRoutes) {
        const refused: [string, Credentials, number][] = [
          ["nobody", {}, 401],
          ["a made-up token", bearer(`rba_${"0".repeat(64)}`), 401],
          ["another project's agent", agents.other, 403],
        ];
        if (route.need !== "upload") refused.push(["its own agent", agents.own, 403]);
        for (const person of below(route.need!)) {
          const status = person === "outsider" && inProject(route) ? 404 : 403;
          refused.push([`the ${person}`, sessions[person], status], [`the ${person}'s token`, tokens[person], status]);
        }
        if (route.method !== "GET") refused.push(["another site", { ...sessions.owner, origin: receiver.origin }, 403]);
        for (const [who, as, status] of refused) {
          expect.soft(await request(route, own, as), `${route.name} for ${who}`).toEqual({ status, leaks: false });
        }
      }
    }));

  test("finds no id of another project under one's own", () =>
    expectNoChange(other, async () => {
      // The sender chooses an upload's id, which is its project's alone.
      const naming = closedRoutes.filter(({ name }) =>
        /^(?!PUT .*uploads).*\[slug\].*\/\[id\]|^PATCH .*findings$/.test(name),
      );
      for (const route of naming) {
        const answer = await request(route, { ...other, slug: own.slug }, tokens.admin);
        expect.soft(answer, route.name).toEqual({ status: 404, leaks: false });
      }
      const merge = routes.find(({ name }) => name.endsWith("/merge"))!;
      expect((await request(merge, { ...own, sibling: other.finding }, tokens.admin)).status).toBe(404);
    }));

  test("serves the same request from the lowest role that it names", async () => {
    for (const route of closedRoutes.filter(({ path }) => !path.includes("[...unknown]"))) {
      const member = route.path.includes("/users/") ? await newAccount() : own.member;
      const attempt = async (ids: Seed) => {
        const agent = route.need === "upload" && bearer((await newAgentToken(board, ids.slug)).token ?? "");
        return request(route, { ...ids, member }, agent || tokens[LOWEST[route.need!]]);
      };
      const isRefusal = ({ status }) => status >= 400 && status < 500;
      const { status } = await (route.method === "GET" ? attempt(own) : onSoundProject(attempt, isRefusal));
      expect.soft(status, route.name).toBeLessThan(300);
    }
  });
});

describe("every page", () => {
  test("sends strangers and tokens to sign in, refuses too low a role, and opens for the lowest that it names", async () => {
    for (const page of closedPages) {
      for (const as of [{}, agents.own, agents.other]) {
        expect.soft(await open(page.path, own, as), page.path).toEqual({ status: 307, to: "/sign-in", leaks: false });
      }
      for (const person of below(page.need!)) {
        const status = person === "outsider" && inProject(page) ? 404 : 403;
        expect
          .soft(await open(page.path, own, sessions[person]), `${page.path} for the ${person}`)
          .toEqual({ status, leaks: false });
      }
      const { status, to } = await open(page.path, own, sessions[LOWEST[page.need!]]);
      expect.soft(status === 200 || to?.endsWith("/findings"), page.path).toBe(true);
    }
    expect((await open("/p/[slug]/findings", own, sessions.viewer)).leaks).toBe(true);
  });

  test("finds no id of another project under one's own", async () => {
    for (const { path } of closedPages.filter(({ path }) => path.includes("[id]"))) {
      expect
        .soft(await open(path, { ...other, slug: own.slug }, sessions.admin), path)
        .toEqual({ status: 404, leaks: false });
    }
  });
});

describe("every server action", () => {
  const call = (name: string, ids: Seed, as: Credentials) => callAction(board, name, argumentsOf(name, ids), as);

  test("refuses no session, a token, another site and too low a role, and changes nothing", () =>
    expectNoChange(own, async () => {
      for (const { name, need } of actions()) {
        for (const as of [{}, agents.own, agents.other, bearer(ADMIN_TOKEN)]) {
          const { to, error } = await call(name, own, as);
          expect.soft(to ?? error, name).toBe(name === "signOutAction" ? "/sign-in" : SIGNED_OUT);
        }
        for (const from of [{ origin: receiver.origin }, { "sec-fetch-site": "same-site" }]) {
          expect.soft((await call(name, own, { ...sessions.owner, ...from } as Credentials)).status, name).toBe(403);
        }
        for (const person of below(need!)) {
          const { error } = await call(name, own, sessions[person]);
          expect.soft(error, `${name} for the ${person}`).toMatch(/needs the role|not a member|only an owner/);
        }
      }
    }));

  test("finds no id of another project under one's own", () =>
    expectNoChange(other, async () => {
      const foreign = { ...other, slug: own.slug };
      const differs = (name: string) =>
        JSON.stringify(argumentsOf(name, foreign)) !== JSON.stringify(argumentsOf(name, own));
      const naming = actions().filter(({ name, need }) => need !== "owner" && differs(name));
      expect(naming.length).toBeGreaterThan(10);
      for (const { name } of naming)
        expect.soft((await call(name, foreign, sessions.admin)).error, name).toMatch(/\bno /);
    }));

  test("serves the same call from the lowest role that it names", async () => {
    for (const { name, need } of actions().filter(({ need }) => need !== "member")) {
      const member = need === "owner" ? await newAccount() : own.member;
      const attempt = (ids: Seed) => call(name, { ...ids, member }, sessions[LOWEST[need!]]);
      const { status, error, to = "" } = await onSoundProject(attempt, (answer) => answer.error !== undefined);
      expect.soft([status < 400, error, to.startsWith("/sign-in")], name).toEqual([true, undefined, false]);
    }
  });
});
