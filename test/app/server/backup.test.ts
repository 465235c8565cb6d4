import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { execa } from "execa";
import { afterAll, beforeAll, expect, it } from "vitest";
import { prepareEmbedded, RACEBOARD, userEnv, V8_FLAGS } from "@/test/support/board";
import { describeWith } from "@/test/support/needs";
import { describeOnEachDatabase, type Postgres, query, startPostgres } from "@/test/support/postgres";
import { loadReleased, newPlace, type Place, readTables, RELEASED, startAt, withSql } from "@/test/support/stored";
import { fault, list, runOf, send, uploadOf } from "../uploads";
import { expectReleasedAnswers, RELEASED_ENV } from "./released";

const OLDEST = join(RELEASED, "v1.backup");

function raceboard({ home, env }: Place, command: string, file: string, options = {}) {
  const args = [...V8_FLAGS, RACEBOARD, command, file, "--data", join(home, "data")];
  return execa(process.execPath, args, {
    env: { ...userEnv(home), ...env },
    extendEnv: false,
    reject: false,
    ...options,
  });
}

async function succeed(...args: Parameters<typeof raceboard>) {
  const result = await raceboard(...args);
  expect(result.exitCode, `${result.stderr}`).toBe(0);
  return result;
}

async function expectRefusal(cause: string, ...args: Parameters<typeof raceboard>) {
  const { exitCode, stderr } = await raceboard(...args);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(cause)]);
}

async function emptyPlace(env: Record<string, string> = {}) {
  const place = newPlace(env);
  if (!env.DATABASE_URL) await prepareEmbedded(place.home);
  return place;
}

/** The rows, and all that a restore takes away for a while. */
const readAll = (place: Place) =>
  withSql(place, async (sql) => ({
    tables: await readTables(sql),
    sequences: await sql("SELECT sequencename, last_value::text FROM pg_sequences ORDER BY 1"),
    keys: await sql("SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f' ORDER BY 1"),
    resting: await sql("SELECT tgname FROM pg_trigger WHERE tgenabled <> 'O'"),
  }));

describeOnEachDatabase("a backup", (newDatabase) => {
  it("of a board that is taking uploads holds each whole or not at all", async () => {
    const [source, target] = [newPlace(await newDatabase()), await emptyPlace(await newDatabase())];
    const board = await startAt(source);
    const upload = () => send(board, uploadOf("solver", [runOf([fault("fill")]), runOf([fault("drain")])]));
    await board.api("DELETE", `/projects/solver/uploads/${(await upload()).id}`);
    await upload();
    await board.api("PATCH", "/projects/solver", { slug: "renamed" });
    await board.api("POST", "/projects/solver/retirements", { kind: "target", name: "solver" });
    const file = join(source.home, "board.backup");
    let isDone = false;
    const saving = succeed(source, "backup", file).finally(() => (isDone = true));
    while (!isDone) await upload();
    await saving;
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(readdirSync(source.home, { recursive: true }).filter((name) => /backup[-.]/.test(name))).toEqual([]);

    await succeed(target, "restore", file);
    const { uploads, runs, sightings, ...others } = await withSql(target, readTables);
    const { removed_uploads, former_names, retirements, project_changes } = others;
    expect([removed_uploads, former_names, retirements, project_changes].map(({ length }) => length)).toEqual([
      1, 1, 1, 3,
    ]);
    expect([runs.length, sightings.length]).toEqual([2 * uploads.length, 2 * uploads.length]);
    const [{ total }] = await withSql(target, (sql) => sql("SELECT sum(count) AS total FROM findings"));
    expect(total).toBe(sightings.length);
  });

  it("of the first release is migrated, but leaves no trace if it is damaged", async () => {
    const place = await emptyPlace(await newDatabase());
    const input = gzipSync(gunzipSync(readFileSync(OLDEST)).toString().replace("Vendored", "Vandored"));
    await expectRefusal("checksum does not match", place, "restore", "-", { input });
    expect(await withSql(place, readTables)).toEqual({});

    await succeed(place, "restore", OLDEST);
    const board = await startAt(place, RELEASED_ENV);
    await expectReleasedAnswers(board);
    expect((await send(board, uploadOf("solver", [runOf([fault("fresh")])]))).findings[0].id).toBe("9");
    await expectRefusal(place.env.DATABASE_URL ? "is not empty" : "in use by another board", place, "restore", OLDEST);
  });
});

describeWith(["PostgreSQL"], "with PostgreSQL", () => {
  let postgres: Postgres;
  beforeAll(async () => void (postgres = await startPostgres()));
  afterAll(() => postgres?.stop());
  const onPostgres = async () => newPlace({ DATABASE_URL: await postgres.createDatabase() });

  it("every row of every table moves there from the embedded database, and back", async () => {
    const [embedded, server, back] = [newPlace(), await onPostgres(), await emptyPlace()];
    await withSql(embedded, loadReleased);
    const board = await startAt(embedded);
    const odd = '\\N\t"quoted" {a,NULL} \\u0000 \r\n\u2028 😀';
    const sites = Array.from({ length: 300 }, (_, i) => fault(`k${i}`, 10, 2 ** 53 - 1, { raw: odd.repeat(300) }));
    await send(board, uploadOf("odd", [runOf(sites, { notes: [odd, "", "NULL"], durationMs: 0.1 + 0.2 })]));
    await board.stop();
    await withSql(embedded, (sql) => sql("UPDATE finding_events SET detail = 'null' WHERE id = 1"));
    const original = await readAll(embedded);
    expect(original.tables.sightings.length).toBeGreaterThan(300);

    const file = join(embedded.home, "board.backup");
    await succeed(embedded, "backup", file);
    await succeed(server, "restore", file);
    expect(await readAll(server)).toEqual(original);

    await query(server.env.DATABASE_URL, "ALTER ROLE postgres SET extra_float_digits = -5");
    const { stdout: input } = await succeed(server, "backup", "-", { encoding: "buffer", stripFinalNewline: false });
    await query(server.env.DATABASE_URL, "ALTER ROLE postgres RESET extra_float_digits");
    await succeed(back, "restore", "-", { input });
    expect(await readAll(back)).toEqual(original);
  });

  it("a file that is cut, foreign or of a newer release is refused, and nothing is made", async () => {
    const place = await onPostgres();
    const whole = readFileSync(OLDEST);
    const edited = (from: RegExp | string, to: string) => gzipSync(gunzipSync(whole).toString().replace(from, to));
    for (const [input, cause] of [
      [whole.subarray(0, whole.length / 2), "cut short or damaged"],
      [whole.subarray(0, -1), "cut short or damaged"],
      [edited(/\{"sha256.*\n/, ""), "ends before its checksum"],
      [edited('["1",', '["one",'), "checksum does not match"],
      [Buffer.from("-- PostgreSQL database dump\n"), "not a file that `raceboard backup` wrote"],
      [edited('"version":1', '"version":2'), "newer Raceboard"],
      [edited('"migrations":[', '"migrations":["9999-future.sql",'), "newer Raceboard"],
    ] as const) {
      await expectRefusal(cause, place, "restore", "-", { input });
    }
    await expectRefusal("no such file", place, "restore", join(place.home, "absent"));
    expect(await withSql(place, readTables)).toEqual({});
  });

  it("a database that a board has only started on takes a backup, once that board is stopped", async () => {
    const [source, target] = [await onPostgres(), await onPostgres()];
    const file = join(source.home, "board.backup");
    await succeed(source, "restore", OLDEST);
    await succeed(source, "backup", file);
    const board = await startAt(target);
    await expectRefusal("a board is running", target, "restore", file);
    await board.stop();
    await expectRefusal("a later release than the backup's", target, "restore", OLDEST);
    await succeed(target, "restore", file);
    expect(await readAll(target)).toEqual(await readAll(source));
    expect((await list(await startAt(target), "solver")).total).toBe(7);
  });

  it("a backup that fails leaves the file that was there, and makes no database", async () => {
    const place = await onPostgres();
    const file = join(place.home, "board.backup");
    writeFileSync(file, "last night's");
    await expectRefusal("nothing to save", place, "backup", file);
    await expectRefusal("there is no database in", { ...place, env: {} }, "backup", file);
    await expectRefusal("is not a file", place, "backup", place.home);
    await withSql(place, loadReleased);
    const { exitCode, stderr } = await execa(
      "sh",
      ["-c", 'ulimit -f 2; exec "$@"', "sh", process.execPath, RACEBOARD, "backup", file],
      { env: { ...userEnv(place.home), ...place.env }, extendEnv: false, reject: false },
    );
    expect([exitCode, stderr]).toEqual([3, expect.stringMatching(/cannot finish the backup: .*too large/)]);
    expect([readdirSync(place.home), readFileSync(file, "utf8")]).toEqual([["board.backup"], "last night's"]);
  });
});
