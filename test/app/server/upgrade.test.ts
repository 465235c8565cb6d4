import { expect, it } from "vitest";
import { describeOnEachDatabase } from "@/test/support/postgres";
import { loadReleased, newPlace, pageOf, startAt, withSql } from "@/test/support/stored";
import { fault, list, runOf, send, uploadOf } from "../uploads";
import { expectReleasedAnswers, RELEASED_ENV } from "./released";

describeOnEachDatabase("a database of the first release", (newDatabase) => {
  it("opens whole, however old, and goes on with the same findings and times in any time zone", async () => {
    const place = newPlace(await newDatabase());
    await withSql(place, async (sql) => {
      await loadReleased(sql);
      await sql("UPDATE uploads SET received_at = received_at - interval '20 years'");
      await sql(
        "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET timezone = ''Asia/Tokyo''', current_database()); END $$",
      );
    });
    const board = await startAt(place, { ...RELEASED_ENV, TZ: "America/St_Johns" });
    await expectReleasedAnswers(board);

    const page = await pageOf(board, "/p/solver/findings/1");
    for (const text of ["naïve &lt;b&gt;bound", "tester", "größe", "4 bytes at fill in src/solver.cu:10"]) {
      expect(page).toContain(text);
    }
    expect(await pageOf(board, "/p/solver/findings")).toContain("review=confirmed");
    expect(await pageOf(board, "/p/solver/runs/5")).toContain("mismatch at 17");

    const sites = [fault("fill", 10), fault("pool", 12), fault("copy", 13), fault("fresh")];
    const startedAt = "2020-06-01T23:45:00.000Z";
    const { findings } = await send(board, uploadOf("solver", [runOf(sites, { startedAt })], { commit: "c2" }));
    const told = findings.map(({ id, review, suppressed, isNew }) => [Number(id), review, suppressed, isNew]);
    expect(told.sort()).toEqual([
      [1, "confirmed", false, false],
      [2, "unreviewed", false, false],
      [3, "unreviewed", true, false],
      [9, "unreviewed", false, true],
    ]);
    expect((await list(board, "solver", "q=fresh")).items).toMatchObject([{ firstSeenAt: startedAt }]);

    await board.stop();
    const [{ started, age }] = await withSql(place, (sql) =>
      sql(`SELECT extract(epoch FROM started_at)::float8 AS started, extract(epoch FROM now() - received_at)::float8 AS age
           FROM runs JOIN uploads ON uploads.id = upload_id ORDER BY runs.id DESC LIMIT 1`),
    );
    expect(started).toBe(Date.parse(startedAt) / 1000);
    expect(Math.abs(Number(age))).toBeLessThan(1800);
  });

  it("opens with a path and words that are too long for an index", async () => {
    // Characters of three bytes each, in an order that does not compress.
    const long = String.fromCodePoint(...Array.from({ length: 999 }, (_, n) => 0x4e00 + ((n * n * 7919) % 20_000)));
    const place = newPlace(await newDatabase());
    await withSql(place, async (sql) => {
      await loadReleased(sql);
      await sql(`UPDATE findings SET file = '${long}', search = '${long}' WHERE id = 1`);
    });
    const board = await startAt(place, RELEASED_ENV);
    expect((await board.api("GET", "/projects/solver/findings/1")).body).toMatchObject({ review: "confirmed" });
  });
});
