import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { Client } from "pg";
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { gpuNode } from "@/test/agent/support/node";
import { type Board, prepareEmbedded, RACEBOARD, ROOT, spawnBoard, userEnv, V8_FLAGS } from "@/test/support/board";
import { describeWith } from "@/test/support/needs";
import { postForm } from "@/test/support/people";
import { describeOnEachDatabase, type Postgres, query, startPostgres } from "@/test/support/postgres";
import { newPlace, pageOf, startAt, withSql } from "@/test/support/stored";
import { list } from "../uploads";

const FIXTURES = join(ROOT, "test/fixtures");
const RELEASE = join(FIXTURES, "second-release");
const MIGRATIONS = join(ROOT, "prisma/migrations");
const RELEASED_MIGRATIONS = 11;

const read = (name: string) => readFileSync(join(RELEASE, name), "utf8");
const [story, answers] = ["story.json", "answers.json"].map((name) => JSON.parse(read(name)));

async function migrate(sql, from: number, to?: number) {
  for (const name of readdirSync(MIGRATIONS).sort().slice(from, to)) {
    await sql(`${readFileSync(join(MIGRATIONS, name), "utf8")}; INSERT INTO migrations (name) VALUES ('${name}')`);
  }
}

async function load(sql) {
  await sql("CREATE TABLE migrations (name text PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())");
  await migrate(sql, 0, RELEASED_MIGRATIONS);
  await sql(read("data.sql"));
}

const findingsOf = async (board: Board) => (await list(board, "solver", "sort=id&limit=1000")).items;

/** The release took a pull request's own bug for a dismissed one of the default branch, twice. */
const LENT = { 4: "Leak in device_alloc, called from setup", 14: "Out-of-bounds global write in relax" };

async function expectWhole(board: Board) {
  const findings = await findingsOf(board);
  const withoutLent = ({ id, count, runCount, title, ...rest }) =>
    id in LENT
      ? { ...rest, id, count: count - 1, runCount: runCount - 1, lastSeenAt: expect.any(String), title: LENT[id] }
      : { ...rest, id, count, runCount, title };
  const own = { review: "unreviewed", status: "open", count: 1, targets: [expect.any(String)] };
  expect(findings).toMatchObject([
    ...answers.findings.map(withoutLent),
    { ...own, location: { file: "r.cu", line: 600 } },
    { ...own, title: "Leak in device_alloc, called from step" },
  ]);
  const byPeople = (events) => events.filter(({ actor }) => actor !== null);
  for (const [id, events] of Object.entries(answers.histories)) {
    const { items } = (await board.api("GET", `/projects/solver/findings/${id}/history`)).body;
    expect(byPeople(items), `history of #${id}`).toMatchObject(byPeople(events));
  }
  expect((await board.api("GET", "/projects/solver/suppressions")).body.items).toMatchObject(answers.rules);
  const { session } = await postForm(board, "/sign-in/password", answers.member);
  for (const [id, text] of Object.entries(answers.comments)) {
    expect(await pageOf(board, `/p/solver/findings/${id}`, session.cookie)).toContain(text);
  }
}

/** Today's agent in the release's checkout, with the token that the release gave out. */
function agentOf(board: Board) {
  const node = gpuNode();
  cpSync(join(RELEASE, "checkout"), node.cwd, { recursive: true });
  node.commit();
  Object.assign(node.env, { RACEBOARD_URL: board.url, RACEBOARD_TOKEN: answers.agentToken });
  return node;
}

async function sendAgain(board: Board, node, { log, checkout, ...where }) {
  const file = join(FIXTURES, log);
  if (!checkout) {
    const sent = await board.api("POST", `/projects/solver/logs?${new URLSearchParams(where)}`, readFileSync(file));
    return expect(sent.status).toBe(201);
  }
  const flags = Object.entries(where).flatMap(([name, value]) => [`--${name}`, `${value}`]);
  const { exitCode, all } = await node.raceboard(["import", file, "--project", "solver", ...flags]);
  expect([node.spooled(), all]).toEqual([[], expect.stringContaining(`${board.url}/p/solver/runs/`)]);
  return exitCode;
}

const countsOf = (findings) => findings.map(({ id, count, review }) => ({ id, count, review }));

describeOnEachDatabase("what release 1c7bd16 stored", (newDatabase) => {
  it("opens whole from its database, and the same logs again add no finding", async () => {
    const place = newPlace(await newDatabase());
    await withSql(place, load);
    const board = await startAt(place);
    await expectWhole(board);

    const before = countsOf(await findingsOf(board));
    const node = agentOf(board);
    for (const [times, suffix] of [
      [2, ""],
      [3, "-later"],
    ]) {
      for (const step of story) {
        const exitCode = await sendAgain(board, node, { ...step, commit: step.commit + suffix });
        if (step.log.includes("leak-step")) expect(exitCode).toBe(1);
      }
      const expected = before.map((finding) => ({ ...finding, count: finding.count * times }));
      expect(countsOf(await findingsOf(board))).toEqual(expected);
    }
  });

  it("opens whole from its backup, and takes its spool", async () => {
    const place = newPlace(await newDatabase());
    if (!place.env.DATABASE_URL) await prepareEmbedded(place.home);
    const restore = [
      ...V8_FLAGS,
      RACEBOARD,
      "restore",
      join(RELEASE, "board.backup"),
      "--data",
      join(place.home, "data"),
    ];
    await execa(process.execPath, restore, { env: { ...userEnv(place.home), ...place.env }, extendEnv: false });
    const board = await startAt(place);
    await expectWhole(board);

    const before = await findingsOf(board);
    const node = agentOf(board);
    cpSync(join(RELEASE, "spool"), node.spool, { recursive: true });
    const { all } = await node.raceboard(["upload"]);
    expect(node.spooled(), all).toEqual([]);
    expect(await findingsOf(board)).toMatchObject([
      ...before.map(({ id, count, targets }) => ({ id, count: targets.includes("solver") ? count + 1 : count })),
      { targets: ["faults"], count: 3 },
    ]);
  });
});

describeWith(["PostgreSQL"], "regrouping", () => {
  let postgres: Postgres;
  beforeAll(async () => void (postgres = await startPostgres()));
  afterAll(() => postgres?.stop());

  const COPIES = 1100;
  /** Copies of a finding that holds two bugs, more than two batches of them. */
  const COPY = `
    CREATE TEMP TABLE copies AS SELECT nextval('findings_id_seq')::int AS id FROM generate_series(1, ${COPIES});
    INSERT INTO findings SELECT (jsonb_populate_record(f, to_jsonb(c))).* FROM findings f, copies c WHERE f.id = 12;
    INSERT INTO sightings SELECT (json_populate_record(s, json_build_object('finding_id', c.id))).*
    FROM sightings s, copies c WHERE s.finding_id = 12`;

  it("is finished, once, by two boards that start together after one was killed half-way", async () => {
    const url = await postgres.createDatabase();
    const place = newPlace({ DATABASE_URL: url });
    await withSql(place, async (sql) => {
      await load(sql);
      await sql(COPY);
      await migrate(sql, RELEASED_MIGRATIONS);
    });
    const count = async (rows: string) => Number((await query(url, `SELECT count(*) FROM ${rows}`))[0].count);
    const sightings = await count("sightings");

    const holder = new Client(url);
    await holder.connect();
    onTestFinished(() => holder.end());
    await holder.query("BEGIN; SELECT FROM sightings WHERE finding_id = 700 FOR UPDATE");
    const first = spawnBoard(place.home, { env: place.env });
    onTestFinished(() => void first.kill("SIGKILL"));
    const isWaiting = async () => expect(await count("pg_locks WHERE NOT granted")).toBe(1);
    await vi.waitFor(isWaiting, { timeout: 120_000, interval: 200 });
    first.kill("SIGKILL");
    await first;
    await holder.query("ROLLBACK");
    expect(await count("findings WHERE fingerprint_version = 1")).toBe(17 + COPIES - 500);

    const [board] = await Promise.all([startAt(place), startAt(newPlace(place.env))]);
    expect(await count("findings WHERE fingerprint_version = 1")).toBe(0);
    expect(await count("sightings")).toBe(sightings);
    expect(await count("findings WHERE file = '/repo/blas/kernel.cu' AND merged_into_id IS NOT NULL")).toBe(COPIES + 1);
    expect((await list(board, "solver")).total).toBe(answers.findings.length + 2 + COPIES);
  });
});
