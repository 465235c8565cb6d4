import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { type IncomingMessage, request } from "node:http";
import { join } from "node:path";
import { Client } from "pg";
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { ADMIN_TOKEN, type Board, cookieFrom, RACEBOARD, ROOT, startBoard, userEnv } from "@/test/support/board";
import { describeWith } from "@/test/support/needs";
import { describeOnEachDatabase, type Postgres, query, startPostgres } from "@/test/support/postgres";
import { newPlace, pageOf, startAt } from "@/test/support/stored";
import { addressOf, fault, list, runOf, send, uploadOf } from "../uploads";

const PATIENTLY = { timeout: 120_000, interval: 20 };
const METRICS_TOKEN = "the-token-of-the-scraper";

const bearer = (token: string) => ({ authorization: `Bearer ${token}` });
const scrape = (board: Board, token = METRICS_TOKEN) =>
  fetch(`${board.url}/api/v1/metrics`, { headers: bearer(token) });
const oneBug = () => uploadOf("solver", [runOf([fault("fill")])]);

/** An upload of which the board has had the first half. */
async function beginUpload(board: Board) {
  const upload = oneBug();
  const body = JSON.stringify(upload);
  const sending = request(`${board.url}/api/v1${addressOf(upload)}`, {
    method: "PUT",
    headers: { ...bearer(ADMIN_TOKEN), expect: "100-continue" },
  });
  const answer = once(sending, "response").then(
    ([{ statusCode }]: IncomingMessage[]) => statusCode,
    () => "cut off",
  );
  await once(sending, "continue");
  sending.write(body.slice(0, 100));
  return { answer, finish: () => sending.end(body.slice(100)) };
}

describeOnEachDatabase("a board in service", (newDatabase) => {
  let board: Board;
  beforeAll(async () => {
    const settings = { RACEBOARD_METRICS_TOKEN: METRICS_TOKEN, RACEBOARD_LOG_LEVEL: "debug" };
    const stopping = { RACEBOARD_DRAIN_SECONDS: "5", RACEBOARD_SHUTDOWN_SECONDS: "300" };
    board = await startBoard({ env: { ...(await newDatabase()), ...settings, ...stopping } });
  });
  afterAll(() => board?.stop());

  it("logs each request by its route and id, and no secret", async () => {
    const cookie = await cookieFrom(board.signInUrl);
    await board.api("PUT", addressOf(oneBug()), "{", { ...bearer(ADMIN_TOKEN), "x-request-id": "from-the-proxy" });
    const { headers } = await fetch(`${board.url}/no/such/${ADMIN_TOKEN}`, {
      headers: { cookie, "x-request-id": "a b" },
    });
    const lineOf = (id: string | null) => vi.waitUntil(() => board.log().find((it) => it.requestId === id), PATIENTLY);
    expect(await lineOf("from-the-proxy")).toMatchObject({
      ...{ level: "info", time: expect.stringMatching(/Z$/), durationMs: expect.any(Number) },
      ...{ method: "PUT", route: "/api/v1/projects/[slug]/uploads/[id]", project: "solver", status: 400 },
    });
    expect(await lineOf(headers.get("x-request-id"))).toMatchObject({ route: "other", status: 404 });
    expect(headers.get("x-request-id")).toMatch(/^[\da-f-]{36}$/);
    const secrets = [ADMIN_TOKEN, board.signInUrl.split("token=")[1], cookie.split("=")[1]];
    expect(secrets.filter((secret) => JSON.stringify(board.log()).includes(secret))).toEqual([]);
  });

  it("shows its metrics to the scraper's token, which opens nothing else, in a bounded number of series", async () => {
    expect([(await scrape(board, "wrong")).status, (await scrape(board, ADMIN_TOKEN)).status]).toEqual([401, 200]);
    expect((await board.api("GET", "/projects", undefined, bearer(METRICS_TOKEN))).status).toBe(401);
    for (const slug of ["first", "second", "third"]) await send(board, uploadOf(slug, [runOf([])]));
    const text = await (await scrape(board)).text();
    const uploads = 'method="PUT",route="/api/v1/projects/[slug]/uploads/[id]",status="201"';
    expect(text).toContain(`raceboard_http_request_duration_seconds_count{${uploads}} 3\n`);
    expect(text).toContain('raceboard_deliveries{state="pending"} 0\n');
    expect(text).toContain("raceboard_database_up 1\n");
    expect(text).not.toMatch(/third|no\/such/);
  });

  it("fails its health check first when told to stop, then closes its port, and finishes an upload", async () => {
    const upload = await beginUpload(board);
    const ended = board.end("SIGTERM");
    await vi.waitUntil(async () => (await board.api("GET", "/health")).status === 503, PATIENTLY);
    await vi.waitFor(() => expect(board.api("GET", "/health")).rejects.toThrow(), PATIENTLY);
    upload.finish();
    expect([await upload.answer, (await ended).exitCode]).toEqual([201, 0]);
  });
});

describeWith(["PostgreSQL"], "on PostgreSQL", () => {
  let postgres: Postgres;
  beforeAll(async () => void (postgres = await startPostgres()));
  afterAll(() => postgres?.stop());
  const newEnv = async () => ({ DATABASE_URL: await postgres.createDatabase() });

  it("two boards are one to a browser, and keep nothing of their own", async () => {
    const env = await newEnv();
    const [a, b] = [await startAt(newPlace(env)), await startAt(newPlace(env))];
    const cookie = await cookieFrom(a.signInUrl.replace(a.url, b.url));
    await send(a, oneBug());
    const activity = async (board: Board) => (await board.api("GET", "/projects/solver/activity")).body.activity;
    const [before, page] = [await activity(a), await pageOf(a, "/p/solver/findings/1", cookie)];

    const manifest = join(ROOT, process.env.NEXT_DIST_DIR || ".next", "server/server-reference-manifest.json");
    const actions = Object.entries<{ exportedName: string }>(JSON.parse(readFileSync(manifest, "utf8")).node);
    const [id] = actions.find(([, { exportedName }]) => exportedName === "commentAction")!;
    expect(page).toContain(id);
    const headers = { cookie, origin: b.url, "next-action": id };
    const body = JSON.stringify(["solver", "1", "Written through the other board"]);
    await (await fetch(`${b.url}/p/solver/findings/1`, { method: "POST", headers, body })).text();
    await send(b, oneBug());

    expect(await pageOf(a, "/p/solver/findings/1", cookie)).toContain("Written through the other board");
    expect([(await activity(a)) === before, await activity(a)]).toEqual([false, await activity(b)]);
    expect((await list(a, "solver")).items).toMatchObject([{ count: 2 }]);
    expect([a, b].filter(({ home }) => existsSync(join(home, "data")))).toEqual([]);
  });

  it("a failure is logged under its request's id, and a stop waits only so long for what hangs", async () => {
    const env = await newEnv();
    const board = await startAt(newPlace(env), { RACEBOARD_SHUTDOWN_SECONDS: "1" });
    await send(board, oneBug());
    const cookie = await cookieFrom(board.signInUrl);
    await query(env.DATABASE_URL, "ALTER TABLE sites RENAME TO gone");
    const [api, page] = ["api", "page"].map((id) => ({ cookie, "x-request-id": id }));
    await board.api("GET", "/projects/solver/findings/1/debug", undefined, api);
    await (await fetch(`${board.url}/p/solver/findings/1`, { headers: page })).text();
    for (const id of ["api", "page"]) {
      const failure = () => board.log().find(({ level, requestId }) => level === "error" && requestId === id);
      expect((await vi.waitUntil(failure, PATIENTLY)).err.message).toContain("sites");
    }

    const blocker = new Client(env.DATABASE_URL);
    await blocker.connect();
    onTestFinished(() => blocker.end());
    await blocker.query("BEGIN; LOCK TABLE uploads");
    const [stalled, blocked] = [await beginUpload(board), await beginUpload(board)];
    blocked.finish();
    const waiting = () => query(env.DATABASE_URL, "SELECT FROM pg_locks WHERE NOT granted");
    await vi.waitFor(async () => expect(await waiting()).not.toEqual([]), PATIENTLY);
    const { exitCode, stderr } = await board.end("SIGTERM");
    expect([exitCode, await stalled.answer, await blocked.answer]).toEqual([0, "cut off", "cut off"]);
    expect(stderr.split("\n").map((line) => JSON.parse(line).msg)).toContain("stopped with work unfinished");
  });

  it("a log that nobody reads holds up neither requests nor the stop", async () => {
    const env = { ...userEnv(newPlace().home), ...(await newEnv()), RACEBOARD_LOG_LEVEL: "debug" };
    const child = spawn(process.execPath, [RACEBOARD, "serve", "--port", "0"], { env });
    onTestFinished(() => void child.kill("SIGKILL"));
    let said = "";
    child.stdout.on("data", (chunk) => (said += chunk));
    const url = await vi.waitUntil(() => /running at (\S+)\n/.exec(said)?.[1], PATIENTLY);
    const headers = { "x-request-id": "x".repeat(64) };
    for (let i = 0; i < 1000; i++) await (await fetch(`${url}/api/v1/health`, { headers })).text();
    child.kill("SIGTERM");
    expect(await once(child, "exit")).toEqual([0, null]);
  });
});
