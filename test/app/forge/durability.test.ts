import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startBoard } from "@/test/support/board";
import { startForges } from "@/test/support/forges";
import { describeWith } from "@/test/support/needs";
import { describeOnEachDatabase, startPostgres } from "@/test/support/postgres";
import { flaw, runOf, send } from "../uploads";
import { openPull, until } from "./support";

let forges: Awaited<ReturnType<typeof startForges>>;
beforeAll(async () => void (forges = await startForges()));
afterAll(() => forges.stop());

describeOnEachDatabase("a board that is killed while the forges write its comments", (newDatabase) => {
  test("finishes them after a restart, once", async () => {
    const env = { ...forges.env, ...(await newDatabase()) };
    const home = mkdtempSync(join(tmpdir(), "raceboard-"));
    let board = await startBoard({ home, env });
    onTestFinished(async () => {
      await board.stop();
      rmSync(home, { recursive: true, force: true });
    });
    const both = [forges.github, forges.gitlab];
    const requests = await Promise.all(both.map((forge) => openPull(() => board, forge)));
    for (const forge of both) forge.troubles.push({ on: /^POST /, takesEffect: true });
    for (const pr of requests) await pr.push([runOf([flaw("added")])]);
    await until(() => requests.every(({ pull }) => pull.comments.length > 0));
    await board.end("SIGKILL");
    expect(requests.map((pr) => pr.status())).toEqual([undefined, undefined]);

    board = await startBoard({ home, env });
    for (const pr of requests) {
      expect((await pr.comment()).body).toContain("1 new finding");
      expect(pr.status().description).toBe("1 new finding");
    }
  });
});

describeWith(["PostgreSQL"], "two boards on one database", () => {
  test("write one comment a request, a second apart, and one finishes what the other was stopped in", async () => {
    const postgres = await startPostgres();
    const env = { ...forges.env, DATABASE_URL: await postgres.createDatabase() };
    const boards = [await startBoard({ env })];
    onTestFinished(async () => {
      await Promise.all(boards.map((board) => board.stop()));
      await postgres.stop();
    });
    const { github } = forges;
    const open = () => openPull(() => boards.at(-1)!, github);
    const [interrupted, raced] = [await open(), await open()];
    github.troubles.push({ on: /^GET / });
    await interrupted.push([runOf([flaw("added")])]);
    await until(() => github.troubles.length === 0);
    boards.push(...(await Promise.all([startBoard({ env }), startBoard({ env })])));
    expect((await boards[0].end("SIGTERM")).exitCode).toBe(0);

    const from = github.heard.length;
    const uploads = [0, 1, 2, 3, 4, 5].map((i) => raced.upload([runOf([flaw(`k${i}`)], { target: `t${i}` })]));
    await Promise.all(uploads.map((upload, i) => send(boards[1 + (i % 2)], upload)));
    expect((await interrupted.comment()).body).toContain("1 new finding");
    expect((await raced.comment()).body).toContain("6 new findings");
    const writes = github.heard.slice(from).filter(({ method }) => method !== "GET");
    expect(writes.filter(({ method }) => method === "DELETE")).toEqual([]);
    expect(Math.min(...writes.slice(1).map(({ at }, i) => at - writes[i].at))).toBeGreaterThan(990);
  });
});
