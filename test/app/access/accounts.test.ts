import { readFileSync } from "node:fs";
import { afterAll, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { ADMIN_TOKEN, type Board, startBoard } from "@/test/support/board";
import { startLoopback } from "@/test/support/loopback";
import {
  bearer,
  callAction,
  type Credentials,
  fetchFrom,
  invite,
  newAgentToken,
  newMember,
  newPersonalToken,
  PASSWORD,
  postForm,
  tokenOf,
} from "@/test/support/people";
import { describeOnEachDatabase } from "@/test/support/postgres";
import { settled } from "../forge/support";
import { addressOf, fault, newSlug, runOf, send, uploadOf } from "../uploads";

describeOnEachDatabase("accounts", (newDatabase) => {
  let board: Board;
  let slug: string;
  let chat: Awaited<ReturnType<typeof startLoopback>>;
  let bystander: typeof chat;
  beforeAll(async () => {
    chat = await startLoopback(() => ({ status: 200, body: "ok" }));
    bystander = await startLoopback(() => ({ status: 200, body: "ok" }));
    board = await startBoard({ env: { ...(await newDatabase()), RACEBOARD_WEBHOOK_ORIGINS: chat.origin } });
  });
  beforeEach(async () => {
    await board.api("POST", "/projects", { slug: (slug = newSlug()) });
    bystander.heard.length = 0;
  });
  afterAll(async () => {
    await board?.stop();
    for (const server of [chat, bystander]) server?.stop();
  });

  const statusFor = async (as: Credentials, path = "") =>
    (await board.api("GET", `/projects/${slug}${path}`, undefined, as)).status;
  const signIn = (email: string, password: string) => postForm(board, "/sign-in/password", { email, password });
  const accept = (url: string, email = `${newSlug()}@example.org`, password = PASSWORD) =>
    postForm(board, "/invitation/accept", { token: tokenOf(url), name: "newcomer", email, password });
  const resetBy = (token: string) => postForm(board, "/reset/password", { token, password: "a better password" });
  const rolesNow = async () => (await board.api("GET", `/projects/${slug}/members`)).body.items.map(({ role }) => role);

  test("an invitation outlasts a preview and a refused form, and admits one of those who use it at once", async () => {
    const { email } = await newMember(board, slug, "viewer");
    const { url } = await invite(board, slug, "triager");
    expect(await (await fetch(url)).text()).toContain(`Join ${slug}`);
    expect((await accept(url, email.toUpperCase())).to).toContain("error=conflict");
    expect((await accept(url, undefined, "short")).to).toContain("error=invalid");

    const answers = await Promise.all([accept(url), accept(url), accept(url)]);
    expect(answers.filter(({ to }) => to === `/p/${slug}/findings`)).toHaveLength(1);
    expect((await rolesNow()).sort()).toEqual(["triager", "viewer"]);
  });

  test("an admin who is removed while a request's body is on its way gets nothing from it", async () => {
    const admin = await newMember(board, slug, "admin");
    const { readable: body, writable } = new TransformStream<Uint8Array, Uint8Array>();
    const sender = writable.getWriter();
    const init = { method: "POST", body, duplex: "half" };
    const answer = fetchFrom(board, `/api/v1/projects/${slug}/invitations`, admin.session, init);
    await sender.write(Buffer.from('{"role":'));
    // By the time that a later request is answered, the board has let this one in.
    expect(await statusFor(admin.session)).toBe(200);
    await board.api("DELETE", `/projects/${slug}/members/${admin.id}`);
    expect(await rolesNow()).toEqual([]);
    await sender.write(Buffer.from('"admin"}'));
    await sender.close();
    expect((await answer).status).toBe(404);
    expect((await board.api("GET", `/projects/${slug}/invitations`)).body.items).toEqual([]);
  });

  test("an owner can sign out the other browsers that have no account", async () => {
    const byToken = async () => (await postForm(board, "/sign-in/link", { token: ADMIN_TOKEN })).session;
    const [own, leaver] = [await byToken(), await byToken()];
    const { id } = await newMember(board, slug, "admin");
    const invitation = await invite(board, slug, "admin", leaver);
    const reset = (await board.api("POST", `/users/${id}/reset-link`, undefined, leaver)).body;
    expect(await statusFor(leaver)).toBe(200);
    await callAction(board, "endLinkSessionsAction", [], own);
    expect([await statusFor(own), await statusFor(leaver)]).toEqual([200, 401]);
    expect((await accept(invitation.url)).to).toContain("error=not-found");
    expect((await resetBy(tokenOf(reset.url))).to).toContain("error=not-found");
  });

  test("an owner's new password ends the links that the old one could have made for others", async () => {
    const [owner, other] = [await newMember(board, slug, "viewer"), await newMember(board, slug, "admin")];
    await board.api("PATCH", `/users/${owner.id}`, { owner: true });
    const linkFor = async (id: string) => tokenOf((await board.api("POST", `/users/${id}/reset-link`)).body.url);
    const kept = await linkFor(other.id);
    expect((await resetBy(await linkFor(owner.id))).to).toBe("/");
    expect((await resetBy(kept)).to).toContain("error=not-found");
  });

  test("a token that is revoked while its log is on its way stores nothing", async () => {
    const { id, token } = await newAgentToken(board, slug);
    const { readable: body, writable } = new TransformStream<Uint8Array, Uint8Array>();
    const sender = writable.getWriter();
    const init = { method: "POST", body, duplex: "half" };
    const answer = fetchFrom(board, `/api/v1/projects/${slug}/logs`, bearer(token), init);
    await sender.write(readFileSync("test/fixtures/recordings/racecheck-analysis.log"));
    await expect
      .poll(async () => (await board.api("GET", `/projects/${slug}/tokens`)).body.items[0].lastUsedAt)
      .toBeTruthy();
    await board.api("DELETE", `/projects/${slug}/tokens/${id}`);
    await sender.close();
    expect((await answer).status).toBe(401);
    expect((await board.api("GET", `/projects/${slug}/findings`)).body.items).toEqual([]);
  });

  test("the board's own page can call an action through a proxy that rewrites Host", async () => {
    const { session } = await newMember(board, slug, "viewer");
    const proxied = { ...session, origin: "https://board.example.org", "sec-fetch-site": "same-origin" };
    expect(await newPersonalToken(board, proxied)).toMatch(/^rbp_/);
  });

  test("an invitation ends when it is revoked, expires, or its maker is no longer an admin", async () => {
    const admin = await newMember(board, slug, "admin");
    const [revoked, orphaned] = [await invite(board, slug, "admin"), await invite(board, slug, "admin", admin.session)];
    const expired = (await board.api("POST", `/projects/${slug}/invitations`, { role: "admin", days: 1e-6 })).body;
    await board.api("DELETE", `/projects/${slug}/invitations/${revoked.id}`);
    await board.api("PUT", `/projects/${slug}/members/${admin.id}`, { role: "triager" });
    await vi.waitUntil(() => Date.now() > Date.parse(expired.expiresAt));
    for (const { url } of [revoked, orphaned, expired]) expect((await accept(url)).to).toContain("error=not-found");
    expect(await rolesNow()).toEqual(["triager"]);
  });

  test("an invitation raises an account's role, and never lowers it", async () => {
    const { session } = await newMember(board, slug, "viewer");
    for (const role of ["admin", "viewer"]) {
      const { to } = await callAction(board, "acceptAction", [tokenOf((await invite(board, slug, role)).url)], session);
      expect([to, await rolesNow()]).toEqual([`/p/${slug}/findings`, ["admin"]]);
    }
  });

  test("nobody signs up unasked, by the library's own endpoints either", async () => {
    const body = JSON.stringify({ name: "stranger", email: "stranger@example.org", password: PASSWORD });
    for (const path of ["/api/auth/sign-up/email", "/sign-in/sign-up/email", "/sign-in/sign-in/email"]) {
      const { ok } = await fetchFrom(board, path, { "content-type": "application/json" }, { method: "POST", body });
      expect([path, ok]).toEqual([path, false]);
    }
    expect((await signIn("stranger@example.org", PASSWORD)).to).toContain("error=unauthorized");
  });

  test("a lower role, a removal and a deletion each hold from the next request, for sessions and tokens", async () => {
    const { id, session } = await newMember(board, slug, "admin");
    const ways = [session, bearer(await newPersonalToken(board, session))];
    const statuses = (path = "") => Promise.all(ways.map((as) => statusFor(as, path)));
    expect(await statuses("/members")).toEqual([200, 200]);
    expect((await board.api("GET", "/projects", undefined, session)).body.items).toMatchObject([{ slug }]);
    await board.api("PUT", `/projects/${slug}/members/${id}`, { role: "viewer" });
    expect([await statuses("/members"), await statuses()].flat()).toEqual([403, 403, 200, 200]);
    await board.api("DELETE", `/projects/${slug}/members/${id}`);
    expect(await statuses()).toEqual([404, 404]);
    expect(await (await fetchFrom(board, "/", session)).text()).toContain("You are in no project yet");
    await board.api("DELETE", `/users/${id}`);
    expect(await statuses()).toEqual([401, 401]);
  });

  test("a new password needs the old one, and signs the other browsers out", async () => {
    const { email, session } = await newMember(board, slug, "viewer");
    const elsewhere = (await signIn(email, PASSWORD)).session;
    const change = async (currentPassword: string) =>
      (
        await callAction(
          board,
          "changePasswordAction",
          [{ currentPassword, newPassword: "a better password" }],
          session,
        )
      ).error;
    expect([await change("not the password"), await statusFor(elsewhere)]).toEqual([
      "that is not your current password",
      200,
    ]);
    expect([await change(PASSWORD), await statusFor(session), await statusFor(elsewhere)]).toEqual([
      undefined,
      200,
      401,
    ]);
    expect([(await signIn(email, PASSWORD)).to, (await signIn(email, "a better password")).to]).toEqual([
      expect.stringContaining("error"),
      "/",
    ]);

    await callAction(board, "signOutAction", [], session);
    expect(await statusFor(session)).toBe(401);
  });

  test("an owner's newest reset link sets a password once, and ends what the old one gave", async () => {
    const { id, email, session } = await newMember(board, slug, "viewer");
    const token = bearer(await newPersonalToken(board, session));
    const link = async () => tokenOf((await board.api("POST", `/users/${id}/reset-link`)).body.url);
    const [replaced, newest] = [await link(), await link()];
    expect((await resetBy(replaced)).to).toContain("error=not-found");
    const fresh = (await resetBy(newest)).session;
    expect([await statusFor(fresh), await statusFor(session), await statusFor(token)]).toEqual([200, 401, 401]);
    expect((await resetBy(newest)).to).toContain("error=not-found");
    expect((await signIn(email, PASSWORD)).to).toContain("error=unauthorized");
  });

  test("a reset link lifts the lock that guesses made, and does not outlive a change of password", async () => {
    const { id, email } = await newMember(board, slug, "viewer");
    const link = async () => tokenOf((await board.api("POST", `/users/${id}/reset-link`)).body.url);
    await Promise.all(Array.from({ length: 10 }, () => signIn(email, "a wrong password")));
    expect((await signIn(email, PASSWORD)).response.status).toBe(429);
    await resetBy(await link());
    const { to, session } = await signIn(email, "a better password");
    expect(to).toBe("/");

    const stale = await link();
    const change = { currentPassword: "a better password", newPassword: PASSWORD };
    expect((await callAction(board, "changePasswordAction", [change], session)).error).toBeUndefined();
    expect((await resetBy(stale)).to).toContain("error=not-found");
  });

  test("an owner corrects an e-mail address, but not to one that is taken", async () => {
    const [{ id }, other] = [await newMember(board, slug, "viewer"), await newMember(board, slug, "viewer")];
    expect((await board.api("PATCH", `/users/${id}`, { email: other.email })).status).toBe(409);
    await board.api("PATCH", `/users/${id}`, { email: ` ${slug}@Example.org` });
    expect(await statusFor((await signIn(`${slug}@example.org`, PASSWORD)).session)).toBe(200);
  });

  test("the only owner can neither delete its account nor step down", async () => {
    const { id, session } = await newMember(board, slug, "viewer");
    const owner = bearer(await newPersonalToken(board, session));
    for (const user of (await board.api("GET", "/users")).body.items) {
      if (user.owner || user.id === id) await board.api("PATCH", `/users/${user.id}`, { owner: user.id === id });
    }
    expect((await board.api("DELETE", `/users/${id}`, undefined, owner)).status).toBe(409);
    expect((await board.api("PATCH", `/users/${id}`, { owner: false }, owner)).status).toBe(409);
    await board.api("PATCH", `/users/${(await newMember(board, slug, "viewer")).id}`, { owner: true });
    expect((await board.api("DELETE", `/users/${id}`, undefined, owner)).status).toBe(200);
  });

  test("an agent token is told once, shows its last use, and stops when revoked", async () => {
    const { id, token } = await newAgentToken(board, slug);
    const listed = async () => (await board.api("GET", `/projects/${slug}/tokens`)).body.items;
    const upload = uploadOf(slug, [runOf([fault("fill")])]);
    const put = async () => (await board.api("PUT", addressOf(upload), upload, bearer(token))).status;
    expect(await listed()).toEqual([
      { id, name: "nightly", createdBy: "admin", createdAt: expect.any(String), lastUsedAt: null },
    ]);
    expect(await put()).toBe(201);
    await expect.poll(async () => (await listed())[0].lastUsedAt, { timeout: 60_000 }).toEqual(expect.any(String));
    await board.api("DELETE", `/projects/${slug}/tokens/${id}`);
    expect(await put()).toBe(401);
  });

  test("neither an agent's nor a person's token can be traded for an owner's session", async () => {
    const { session } = await newMember(board, slug, "admin");
    for (const token of [(await newAgentToken(board, slug)).token, await newPersonalToken(board, session)]) {
      expect((await postForm(board, "/sign-in/link", { token })).session.cookie).toBe("");
    }
  });

  test("a project's admin can point the board only at listed origins, and an owner's settings keep working", async () => {
    const { session } = await newMember(board, slug, "admin");
    const set = async (change: object, as?: Credentials) =>
      (await board.api("PATCH", `/projects/${slug}`, change, as)).status;
    const repository = "github:team/solver";
    expect([await set({ webhookUrl: bystander.origin }, session), await set({ repository }, session)]).toEqual([
      403, 403,
    ]);
    expect((await callAction(board, "saveAction", [slug, { webhookUrl: bystander.origin }], session)).error).toContain(
      chat.origin,
    );
    expect(await set({ webhookUrl: `${chat.origin}/hook` }, session)).toBe(200);

    expect(await set({ webhookUrl: bystander.origin, repository })).toBe(200);
    expect(await set({ repository, defaultBranch: "trunk" }, session)).toBe(200);
    await board.api("POST", `/projects/${slug}/webhook/test`, undefined, session);
    await settled(board, slug);
    expect(bystander.heard).toHaveLength(1);
  });

  test("the board fetches no address that an upload names, to store, show, export or announce it", async () => {
    const { session } = await newMember(board, slug, "admin");
    await board.api("PATCH", `/projects/${slug}`, { webhookUrl: `${chat.origin}/${slug}` });
    const url = `${bystander.origin}/named`;
    const frames = [{ function: url, file: url, line: 1, module: url }];
    const site = fault("fill", 1, 1, { message: url, raw: url, stacks: [{ role: "device", label: url, frames }] });
    const snippets = [{ file: url, path: url, firstLine: 1, lines: [url] }];
    const run = runOf([site], {
      target: url,
      logName: url,
      command: [url],
      notes: [url],
      machine: { host: url },
      snippets,
    });
    const receipt = await send(board, { ...uploadOf(slug, [run]), repository: url, webhookUrl: url } as never);
    const xml = `<?xml version="1.0"?><!DOCTYPE a SYSTEM "${url}" [<!ENTITY b SYSTEM "${url}">]><ComputeSanitizerOutput>&b;</ComputeSanitizerOutput>`;
    await board.api("POST", `/projects/${slug}/logs`, xml);

    const api = `${board.url}/api/v1/projects/${slug}`;
    for (const shown of [receipt.findings[0].url, receipt.runs[0].url, `${api}/export?format=sarif`]) {
      expect(await (await fetch(shown, { headers: session })).text()).toContain("named");
    }
    await fetchFrom(board, `/_next/image?w=64&q=75&url=${encodeURIComponent(url)}`, session);
    await settled(board, slug);
    expect(chat.heard.some((heard) => heard.url.pathname === `/${slug}`)).toBe(true);
    expect(bystander.heard).toEqual([]);
  });

  test("every answer has the policy, with a nonce of its own on each script", async () => {
    const nonces = new Set<string>();
    for (const path of ["/sign-in", "/sign-in", "/no-such-page", "/api/v1/health"]) {
      const response = await fetchFrom(board, path, { "content-security-policy": "script-src 'nonce-chosen'" });
      const policy = response.headers.get("content-security-policy")!;
      const nonce = /script-src 'nonce-([^']{20,})'/.exec(policy)![1];
      nonces.add(nonce);
      expect(policy).not.toContain("unsafe");
      expect(Object.fromEntries(response.headers)).toMatchObject({
        "x-content-type-options": "nosniff",
        "x-frame-options": "DENY",
      });
      for (const script of (await response.text()).match(/<script[^>]*>/g) ?? []) expect(script).toContain(nonce);
    }
    expect(nonces.size).toBe(4);
  });

  test("another site's form signs nobody in", async () => {
    const { email } = await newMember(board, slug, "viewer");
    for (const path of ["/sign-in/password", "/sign-in/link", "/invitation/accept", "/reset/password"]) {
      const { response } = await postForm(board, path, { email, password: PASSWORD }, { origin: bystander.origin });
      expect([path, response.status]).toEqual([path, 403]);
    }
  });
});
