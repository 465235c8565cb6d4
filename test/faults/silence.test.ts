import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "pg";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { openPostgres } from "@/app/_server/platform/db/postgres";
import { inTransaction } from "@/app/_server/platform/db/transaction";
import { addressOf, fault, list, runOf, send, uploadOf } from "../app/uploads";
import { describeWith } from "../support/needs";
import { type Postgres, query, startPostgres } from "../support/postgres";
import { markedId, type Member, startMember } from "./cluster";

const newUpload = () => uploadOf("solver", [runOf([fault("scale")])], { id: markedId() });
const put = (member: Member, upload = newUpload()) => member.board().api("PUT", addressOf(upload), upload);
const countOn = async (member: Member) => (await list(member.board(), "solver")).items[0].count;

describeWith(["PostgreSQL"], "a connection that goes silent", () => {
  let postgres: Postgres;
  beforeAll(async () => void (postgres = await startPostgres()));
  afterAll(() => postgres?.stop());

  const configure = (url: string, setting: string) =>
    query(url, `ALTER DATABASE ${new Client(url).database} SET ${setting}`);

  test("is limited by default, and commits are synchronous even where the database says otherwise", async () => {
    const url = await postgres.createDatabase();
    await configure(url, "synchronous_commit = off");
    const { pool, close } = await openPostgres(url);
    onTestFinished(close);
    const show = async (name: string) => (await pool.query(`SHOW ${name}`)).rows[0][name];
    expect([await show("idle_in_transaction_session_timeout"), await show("synchronous_commit")]).toEqual([
      "1min",
      "on",
    ]);
  });

  test("is not what a live board's transaction is taken for, however long it has no statement to send", async () => {
    const url = await postgres.createDatabase();
    await configure(url, "idle_in_transaction_session_timeout = '6s'");
    const { pool, close } = await openPostgres(url);
    onTestFinished(close);
    await inTransaction(pool, async (client) => {
      await client.query("CREATE TABLE kept ()");
      await sleep(8000);
    });
    expect(await query(url, "TABLE kept")).toEqual([]);
  });

  test("is answered with 503, be it one or all, while a query that is only slow is left alone", async () => {
    const url = await postgres.createDatabase();
    const member = await startMember(url);
    await send(member.board(), newUpload());

    const slow = query(url, "BEGIN; SELECT FROM projects FOR UPDATE; SELECT pg_sleep(8); COMMIT");
    const sleeping = "SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
    await vi.waitFor(async () => expect(await query(url, sleeping)).toHaveLength(1), 60_000);
    expect((await put(member)).status).toBe(201);
    await slow;

    const upload = newUpload();
    void member.moments["before the commit"]().then(({ link }) => link.silence());
    expect((await put(member, upload)).status).toBe(503);
    expect((await put(member, upload)).status).toBe(201);

    member.back.silence();
    const answers = await Promise.all(Array.from({ length: 40 }, () => put(member)));
    expect(new Set(answers.map(({ status, body }) => `${status} ${body.error.code}`))).toEqual(
      new Set(["503 unavailable"]),
    );
    expect((await member.board().api("GET", "/health")).status).toBe(503);
    member.back.mend();
    await vi.waitFor(async () => expect(await countOn(member)).toBe(3), { timeout: 120_000, interval: 250 });
  });

  test("does not keep a dead board's project locked, even halfway through a statement", async () => {
    const url = await postgres.createDatabase();
    await configure(url, "idle_in_transaction_session_timeout = '5s'");
    const member = await startMember(url);
    await send(member.board(), newUpload());

    const upload = newUpload();
    const lost = put(member, upload).catch(() => null);
    const held = await member.moments["in the transaction"](3);
    // Short of its last message, the session is not idle, and the server's own limit does not apply.
    held.pass(held.text.length - 20);
    held.link.silence();
    await member.kill();
    expect(await lost).toBeNull();
    const stuck = "SELECT FROM pg_stat_activity WHERE state = 'active' AND wait_event = 'ClientRead'";
    await vi.waitFor(async () => expect(await query(url, stuck)).toHaveLength(1), 60_000);

    await member.revive();
    expect((await put(member, upload)).status).toBe(201);
    expect(await countOn(member)).toBe(2);
  });
});
