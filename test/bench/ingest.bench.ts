import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { join } from "node:path";
import { Readable } from "node:stream";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { packageRoot } from "@/agent/shared/paths";
import { list } from "../app/uploads";
import { ADMIN_TOKEN, startBoard } from "../support/board";
import { describeOnEachDatabase } from "../support/postgres";
import { placeOf } from "./board/databases";
import { logOf, requestOf, runWith } from "./board/logs";
import { readAsInserts, write } from "./board/raw-copy";
import { ask, millisecondsOf, round } from "./board/timing";

const [UPLOADS, RUNS, BUGS] = [20, 10, 100];
/** As in a fleet, one upload is read while another is written. */
const SENDERS = 2;
const FINDINGS = UPLOADS * RUNS * BUGS;

describeOnEachDatabase("ingest", (newDatabase) => {
  test("over HTTP has a quarter of the rate of raw batched SQL", async () => {
    const [served, empty] = [placeOf(await newDatabase()), placeOf(await newDatabase())];
    onTestFinished(() => [served, empty].forEach((place) => place.remove()));
    const requests = [];
    for (let upload = 0; upload < UPLOADS; upload++) {
      const targets = Array.from({ length: RUNS }, (_, run) => `test_${upload}_${run}`);
      const runs = await Promise.all(targets.map((target) => runWith(`${target}_kernel`, BUGS, { target })));
      requests.push(requestOf("solver", runs));
    }

    const board = await served.serve();
    onTestFinished(() => board.stop());
    const answeredAt: number[] = [];
    const unsent = requests.values();
    const sendAll = async () => {
      for (const request of unsent) await ask(board, ...request).then(() => answeredAt.push(performance.now()));
    };
    const ours = await millisecondsOf(() => Promise.all(Array.from({ length: SENDERS }, sendAll)));
    expect((await list(board, "solver")).total).toBe(FINDINGS);
    await board.stop();

    const inserts = await served.withSql(readAsInserts);
    let rows = 0;
    const raw = await empty.withSql((pool) => millisecondsOf(async () => (rows = await write(pool, inserts))));
    const rate = (ms: number) => Math.round((FINDINGS / ms) * 1000);
    const warm = rate(2 * (answeredAt[UPLOADS - 1] - answeredAt[UPLOADS / 2 - 1]));
    console.table([
      { rows, "findings/s": rate(ours), "in the second half": warm, "raw SQL": rate(raw), share: round(raw / ours, 2) },
    ]);
    expect(rows).toBeGreaterThan(4 * FINDINGS);
    expect(raw / ours).toBeGreaterThanOrEqual(0.25);
  });
});

test("a run of a million repeats uploads under 100 KB", async () => {
  const board = await startBoard();
  let bytes = 0;
  const wire = createServer((agent) => {
    agent.on("data", (chunk) => (bytes += chunk.length));
    agent.on("error", () => {});
    agent.pipe(connect(board.port, "127.0.0.1")).pipe(agent);
  });
  onTestFinished(() => board.stop().then(() => void wire.close()));
  await once(wire.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(wire.address() as AddressInfo).port}`;

  const command = [join(packageRoot(), "bin/raceboard.js"), "import", "--project", "solver", "--target", "flood", "-"];
  const { exitCode } = await execa(process.execPath, command, {
    input: Readable.from(logOf("flood", 10, 1_000_000), { objectMode: false }),
    env: { ...board.env, RACEBOARD_URL: url, RACEBOARD_TOKEN: ADMIN_TOKEN },
    extendEnv: false,
    cwd: board.home,
    reject: false,
  });
  console.table([{ "bytes sent, with headers": bytes }]);
  expect(exitCode).toBe(1);
  expect((await list(board, "solver")).items.map(({ count }) => count)).toEqual(Array(10).fill(100_000));
  expect(bytes).toBeLessThan(100_000);
});
