import { afterAll, beforeAll, expect, it } from "vitest";
import { type Board, startBoard } from "../../support/board";
import { describeWith } from "../../support/needs";
import { type Postgres, startPostgres } from "../../support/postgres";
import { flaw, list, runOf, send, uploadOf } from "../uploads";

describeWith(["PostgreSQL"], "the list of one board", () => {
  let postgres: Postgres;
  let [writer, reader] = [] as Board[];
  beforeAll(async () => {
    postgres = await startPostgres();
    const url = await postgres.createDatabase();
    writer = await startBoard({ env: { DATABASE_URL: url } });
    reader = await startBoard({ env: { DATABASE_URL: url } });
  });
  afterAll(async () => {
    await Promise.all([writer?.stop(), reader?.stop()]);
    await postgres?.stop();
  });

  it("shows at once whatever another board wrote", async () => {
    const total = async (filter: string) => (await list(reader, "solver", filter)).total;
    const write = (method: string, path: string, body?: unknown) =>
      writer.api(method, `/projects/solver/${path}`, body);
    const [fill, drain] = (await send(writer, uploadOf("solver", [runOf([flaw("fill"), flaw("drain")])]))).findings;
    expect(await total("")).toBe(2);

    const many = Array.from({ length: 2500 }, (_, n) => flaw(`gather_${n}`));
    await send(writer, uploadOf("solver", [runOf([flaw("fill"), ...many])], { commit: "c2" }));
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
});
