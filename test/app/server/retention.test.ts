import { expect, it, vi } from "vitest";
import { ADMIN_TOKEN, type Board, spawnBoard } from "@/test/support/board";
import { describeOnEachDatabase } from "@/test/support/postgres";
import { loadReleased, newPlace, pageOf, readTables, startAt, withSql } from "@/test/support/stored";
import { fault, list, runOf, send, uploadOf } from "../uploads";
import { expectReleasedAnswers, RELEASED_ENV } from "./released";

const DROPPED = "was dropped when it passed the board";
const MANY = 450;

const download = async (board: Board, path: string) =>
  (await fetch(`${board.url}/api/v1${path}`, { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } })).text();

const AGE_ALL_BUT_THE_LAST = `
  UPDATE uploads SET received_at = now() - interval '31 days';
  UPDATE uploads SET received_at = now() - interval '29 days' WHERE id = (SELECT max(id) FROM uploads);
  INSERT INTO deliveries (project_id, kind, key, lane, payload, state, due_at, updated_at)
  SELECT 1, kind, key, 'x', '{}', state, now() + interval '1 day', now() - days * interval '1 day' FROM (VALUES
    ('webhook', 'sent', 'delivered', 31), ('webhook', 'recent', 'delivered', 29), ('webhook', 'owed', 'pending', 31),
    ('pull-request', '20', 'skipped', 31), ('pull-request', '21', 'delivered', 31)) AS old(kind, key, state, days)`;

describeOnEachDatabase("retention", (newDatabase) => {
  it("drops the text of old reports, output and messages, and nothing else", async () => {
    const place = newPlace({ ...(await newDatabase()), ...RELEASED_ENV });
    await withSql(place, loadReleased);
    const first = await startAt(place);
    const consequences = [{ report: fault("later").report, count: 2 }];
    const sites = Array.from({ length: MANY }, (_, i) => ({ ...fault(`kernel${i}`), consequences }));
    await first.api("POST", "/projects", { slug: "wide" });
    await send(first, uploadOf("wide", [runOf(sites)]));
    // An old log, imported lately.
    await send(first, uploadOf("wide", [runOf([fault("young")], { target: "t", startedAt: "2020-01-01T00:00:00Z" })]));
    await first.stop();
    const read = async (sql) => ({
      tables: await readTables(sql),
      sightings: await sql("SELECT to_json(s) AS whole FROM sightings s ORDER BY run_id, finding_id"),
      deliveries: (await sql("SELECT key FROM deliveries")).map(({ key }) => key).sort(),
    });
    const before = await withSql(place, (sql) => sql(AGE_ALL_BUT_THE_LAST).then(() => read(sql)));

    const board = await startAt(place, { RACEBOARD_RETENTION_DAYS: "30" });
    const told = await vi.waitUntil(() => board.log().find(({ msg }) => msg.startsWith("retention")), 120_000);
    expect(told).toMatchObject({ level: "info", outputs: 1, deliveries: 2 });
    expect(told.reports).toBeGreaterThan(2 * MANY);
    await board.stop();
    const after = await withSql(place, read);
    const withoutRaw = (rows) => JSON.parse(JSON.stringify(rows), (key, value) => (key === "raw" ? "" : value));
    expect(after.sightings).toEqual([...withoutRaw(before.sightings.slice(0, -1)), before.sightings.at(-1)]);
    expect(after.deliveries).toEqual(["21", "7", "owed", "recent"]);
    const changed = Object.keys(after.tables).filter((name) => `${after.tables[name]}` !== `${before.tables[name]}`);
    const ofStarting = ["credentials", "settings"];
    expect(changed.filter((name) => !ofStarting.includes(name)).sort()).toEqual([
      "deliveries",
      "run_outputs",
      "sightings",
    ]);

    const later = await startAt(place);
    await expectReleasedAnswers(later);
    expect(await pageOf(later, "/p/solver/findings/1")).toContain(DROPPED);
    expect(await pageOf(later, "/p/solver/findings/7")).toContain("reverse");
    expect(await pageOf(later, "/p/solver/runs/5")).toContain(DROPPED);
    expect(await download(later, "/projects/solver/findings/1/markdown")).toContain(DROPPED);
    const sarif = JSON.parse(await download(later, "/projects/wide/export?format=sarif"));
    expect(sarif.runs.flatMap(({ results }) => results)).toHaveLength(MANY + 1);
    await later.api("POST", "/projects/wide/suppressions", { function: "kernel44*", reason: "Vendored" });
    expect((await list(later, "wide", "suppressed=yes")).total).toBe(11);

    // What is left of a report is enough to find its bug again.
    const again = await send(later, uploadOf("solver", [runOf(after.sightings[0].whole.sites)], { commit: "c2" }));
    expect(again.findings).toMatchObject([{ id: "1", isNew: false, review: "confirmed" }]);
  });
});

it("refuses a period that is not a number of days", async () => {
  for (const days of ["0", "30d", "-1"]) {
    const { exitCode, stderr } = await spawnBoard(newPlace().home, { env: { RACEBOARD_RETENTION_DAYS: days } });
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining("RACEBOARD_RETENTION_DAYS must be a whole number")]);
  }
});
