import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { clientAddress, PEER_HEADER } from "@/app/_server/platform/http/client-address";
import { readAccessSettings } from "@/app/_server/domains/auth/settings";
import { ADMIN_TOKEN, type Board, startBoard } from "@/test/support/board";
import { describeWith } from "@/test/support/needs";
import { invite, newAgentToken, newMember, newPersonalToken, PASSWORD, postForm, tokenOf } from "@/test/support/people";
import { type Postgres, query, startPostgres } from "@/test/support/postgres";

describeWith(["PostgreSQL"], "two boards on one database, one of them behind a proxy", () => {
  let postgres: Postgres;
  let database: string;
  let direct: Board;
  let proxied: Board;
  beforeAll(async () => {
    postgres = await startPostgres();
    database = await postgres.createDatabase();
    direct = await startBoard({ env: { DATABASE_URL: database } });
    proxied = await startBoard({ env: { DATABASE_URL: database, RACEBOARD_TRUSTED_PROXIES: "127.0.0.1" } });
    await direct.api("POST", "/projects", { slug: "solver" });
  });
  afterAll(async () => {
    await Promise.all([direct?.stop(), proxied?.stop()]);
    await postgres?.stop();
  });

  const signIn = (board: Board, email: string, password: string, headers = {}) =>
    postForm(board, "/sign-in/password", { email, password }, headers);
  const from = (address: string) => ({ "x-forwarded-for": address });

  test("know each other's sessions, and store no password, token or link", async () => {
    const { session } = await newMember(direct, "solver", "viewer");
    expect((await proxied.api("GET", "/projects/solver", undefined, session)).status).toBe(200);
    const secrets = [
      PASSWORD,
      await newPersonalToken(proxied, session),
      (await newAgentToken(direct, "solver")).token,
      tokenOf((await invite(direct, "solver", "viewer")).url),
    ];
    const [{ dump }] = await query(database, "SELECT schema_to_xml('public', true, false, '')::text AS dump");
    expect([dump.includes("nightly"), secrets.filter((secret) => dump.includes(secret))]).toEqual([true, []]);
  });

  test("allow ten guesses between them, whatever address they claim, and lock nobody out", async () => {
    const [victim, colleague] = [
      await newMember(direct, "solver", "viewer"),
      await newMember(direct, "solver", "viewer"),
    ];
    const guesses = Array.from({ length: 16 }, (_, index) =>
      index % 2
        ? signIn(direct, victim.email, "a wrong password", {
            ...from(`192.0.2.${index}`),
            [PEER_HEADER]: `192.0.2.${index}`,
          })
        : signIn(proxied, victim.email, "a wrong password"),
    );
    const statuses = (await Promise.all(guesses)).map(({ response }) => response.status);
    expect(statuses.sort()).toEqual([...Array(10).fill(303), ...Array(6).fill(429)]);

    const { response } = await signIn(direct, victim.email, PASSWORD);
    expect([response.status, Number(response.headers.get("retry-after")) > 600]).toEqual([429, true]);
    expect((await signIn(direct, victim.email, PASSWORD, { accept: "text/html" })).to).toContain("error=too-many");
    expect((await signIn(direct, victim.email, PASSWORD, colleague.session)).response.status).toBe(429);

    expect((await signIn(direct, victim.email, PASSWORD, victim.session)).to).toBe("/");
    expect((await signIn(proxied, victim.email, PASSWORD, from("198.51.100.7"))).to).toBe("/");
    expect((await signIn(direct, colleague.email, PASSWORD)).to).toBe("/");
    await query(database, "UPDATE sign_in_counts SET ends_at = ends_at - interval '15 minutes'");
    expect((await signIn(direct, victim.email, PASSWORD)).to).toBe("/");
  });

  test("stop one address that tries many accounts, and many addresses that try one", async () => {
    const { email } = await newMember(direct, "solver", "viewer");
    await signIn(proxied, email, "a wrong password", from("198.51.100.8"));
    await query(database, "UPDATE sign_in_counts SET failures = 100");
    expect((await signIn(proxied, "another@example.org", PASSWORD, from("198.51.100.8"))).response.status).toBe(429);
    expect((await signIn(proxied, email, PASSWORD, from("198.51.100.9"))).response.status).toBe(429);
  });

  test("limit guesses at the admin token, and still take the printed link", async () => {
    const enter = (token: string) => postForm(direct, "/sign-in/link", { token });
    for (let guess = 0; guess < 10; guess++) expect((await enter(`guess-${guess}`)).to).toContain("error=link");
    expect([(await enter(ADMIN_TOKEN)).response.status, (await enter(direct.signInUrl)).to]).toEqual([429, "/"]);
  });
});

describe("a client's address", () => {
  test.each([
    ["192.0.2.1", "198.51.100.1", "192.0.2.1"],
    ["::ffff:10.0.0.1", "203.0.113.9, 198.51.100.1", "198.51.100.1"],
    ["10.0.0.1", "203.0.113.9, 198.51.100.1:4711, 10.0.0.2", "198.51.100.1"],
    ["10.0.0.1", "not an address", "10.0.0.1"],
  ])("from %s, forwarded for %s, is %s", (peer, forwarded, expected) => {
    expect(clientAddress(new Headers({ [PEER_HEADER]: peer, "x-forwarded-for": forwarded }), ["10.0.0.0/8"])).toBe(
      expected,
    );
  });

  test("is the same throughout an IPv6 /64", () => {
    const peers = ["2001:db8::1", "2001:db8::ffff:2", "2001:db8:0:1::1"];
    expect(new Set(peers.map((peer) => clientAddress(new Headers({ [PEER_HEADER]: peer }), []))).size).toBe(2);
  });
});

test.each([
  [
    { RACEBOARD_OIDC_ISSUER: "https://id.example.org", RACEBOARD_OIDC_CLIENT_ID: "board" },
    "CLIENT_SECRET and RACEBOARD_PUBLIC_URL",
  ],
  [{ RACEBOARD_TRUSTED_PROXIES: "the-proxy" }, "RACEBOARD_TRUSTED_PROXIES must"],
  [{ RACEBOARD_WEBHOOK_ORIGINS: "https://chat.example.org/hooks" }, "RACEBOARD_WEBHOOK_ORIGINS must"],
  [{ RACEBOARD_SESSION_SECRET: "short" }, "RACEBOARD_SESSION_SECRET needs"],
])("the settings %o are refused by name", (env, message) => {
  expect(() => readAccessSettings((name) => env[name] ?? null)).toThrow(message);
});
