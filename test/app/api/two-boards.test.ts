import { afterAll, beforeAll, expect, it } from "vitest";
import { type Board, cookieFrom, startBoard } from "../../support/board";
import { describeWith } from "../../support/needs";
import { type Postgres, query, startPostgres } from "../../support/postgres";
import { pageOf } from "../../support/stored";
import { fault, list, runOf, send, uploadOf } from "../uploads";

const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();
const on = (time: string, counts: string) => `${time.slice(0, 10)}: ${counts}`;

describeWith(["PostgreSQL"], "the list and the trend of one board", () => {
  let postgres: Postgres;
  let url: string;
  let [writer, reader] = [] as Board[];
  beforeAll(async () => {
    postgres = await startPostgres();
    url = await postgres.createDatabase();
    writer = await startBoard({ env: { DATABASE_URL: url } });
    reader = await startBoard({ env: { DATABASE_URL: url } });
  });
  afterAll(async () => {
    await Promise.all([writer?.stop(), reader?.stop()]);
    await postgres?.stop();
  });

  /** The days on which something changed. */
  async function trendOf(slug: string) {
    const html = await pageOf(reader, `/p/${slug}/overview`, await cookieFrom(reader.signInUrl));
    return html.match(/(?<=<title>)[\d-]+: \d+ open, (?!0 new, 0 fixed)[^<]*/g);
  }

  it("shows at once whatever another board wrote", async () => {
    const total = async (filter: string) => (await list(reader, "solver", filter)).total;
    const write = (method: string, path: string, body?: unknown) =>
      writer.api(method, `/projects/solver/${path}`, body);
    const [fill, drain] = (await send(writer, uploadOf("solver", [runOf([fault("fill"), fault("drain")])]))).findings;
    expect(await total("")).toBe(2);

    const many = Array.from({ length: 2500 }, (_, n) => fault(`gather_${n}`));
    await send(writer, uploadOf("solver", [runOf([fault("fill"), ...many])], { commit: "c2" }));
    expect([await total(""), await total("status=fixed"), await total("q=gather_24")]).toEqual([2502, 1, 111]);

    await write("PATCH", `findings/${fill.id}`, { review: "confirmed" });
    expect(await total("review=confirmed")).toBe(1);

    const { body: rule } = await write("POST", "suppressions", { function: "fill", reason: "known" });
    expect([await total("suppressed=yes"), await total(`rule=${rule.id}`)]).toEqual([1, 1]);
    await write("POST", `findings/${fill.id}/merge`, { findings: [{ id: drain.id }] });
    expect([await total("suppressed=yes"), await total("suppressed=no")]).toEqual([0, 2501]);
    await write("DELETE", `suppressions/${rule.id}`);
    expect(await total(`rule=${rule.id}`)).toBe(0);
  });

  it("counts each event once, on the day of its run, however many ask at a time", async () => {
    const [first, second] = [3, 1].map(daysAgo);
    const before = runOf([fault("fill"), fault("drain"), fault("copy")], { startedAt: first });
    const [fill, , copy] = (await send(writer, uploadOf("trend", [before]))).findings;
    expect(await trendOf("trend")).toEqual([on(first, "3 open, 3 new, 0 fixed")]);

    const many = Array.from({ length: 5100 }, (_, n) => fault(`gather_${n}`));
    const after = runOf([fault("fill"), fault("copy"), ...many], { startedAt: second });
    await send(writer, uploadOf("trend", [after], { commit: "c2" }));
    await send(writer, uploadOf("trend", [runOf([fault("forked")])], { commit: "c3", pr: 1 }));
    const both = [on(first, "3 open, 3 new, 0 fixed"), on(second, "5102 open, 5100 new, 1 fixed")];
    expect(await Promise.all([1, 2, 3].map(() => trendOf("trend")))).toEqual([both, both, both]);

    await writer.api("POST", `/projects/trend/findings/${fill.id}/merge`, { findings: [{ id: copy.id }] });
    expect(await trendOf("trend")).toEqual([
      on(first, "2 open, 2 new, 0 fixed"),
      on(second, "5101 open, 5100 new, 1 fixed"),
    ]);
  });

  it("follows a database that has gone back to an earlier state", async () => {
    await send(writer, uploadOf("restored", [runOf([fault("fill")])]));
    const [{ id }] = (await send(writer, uploadOf("restored", [runOf([fault("drain")], { target: "other" })])))
      .findings;
    expect((await list(reader, "restored")).total).toBe(2);
    expect(await trendOf("restored")).not.toBeNull();
    await query(url, `DELETE FROM findings WHERE id = ${id}`);
    expect((await list(reader, "restored")).total).toBe(1);

    // Ids are then given out again.
    await query(url, "SELECT setval('finding_events_id_seq', max(id)) FROM finding_events");
    const startedAt = daysAgo(2);
    await send(writer, uploadOf("restored", [runOf([fault("copy")], { target: "third", startedAt })]));
    expect(await trendOf("restored")).toContain(on(startedAt, "1 open, 1 new, 0 fixed"));
  });
});
