// FAULT_SEED=N plays another order of faults and other uploads.
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import type { Receipt, Upload } from "@/core/schema/upload";
import { list } from "../app/uploads";
import { describeWith } from "../support/needs";
import { type Postgres, query, startPostgres } from "../support/postgres";
import { type Member, startMember } from "./cluster";
import { PROJECTS, type Random, startFleet } from "./fleet";
import type { Passage } from "./proxy";

const SEED = Number(process.env.FAULT_SEED ?? 1);
const AGENTS = 50;
const PATIENCE = { timeout: 600_000, interval: 20 };

type Moment = keyof Member["moments"];
type Harm = (scene: { member: Member; postgres: Postgres; held: Passage }) => Promise<unknown> | void;

const AT_DATABASE: Moment[] = ["in the transaction", "before the commit", "after the commit"];
const AT_AGENT: Moment[] = ["in the request", "before the receipt"];

const restart =
  (signal: "SIGINT" | "SIGQUIT"): Harm =>
  async ({ postgres, held }) => {
    await postgres.halt(signal);
    held.link.cut();
    await postgres.resume();
  };

/** Each harm, how often it is done, and the moments of an upload's way that it takes turns at. */
const HARMS: Record<string, [Harm, number, Moment[]]> = {
  "kill -9": [
    async ({ member, held }) => {
      await member.kill();
      // A COMMIT that has left the board still arrives.
      held.pass();
      await member.revive();
    },
    12,
    [...AT_DATABASE, "before the receipt"],
  ],
  "kill -9 with the session left open": [
    async ({ member, held }) => {
      held.link.silence();
      await member.kill();
      await member.revive();
    },
    2,
    ["in the transaction", "before the commit"],
  ],
  "a fast restart of the database": [restart("SIGINT"), 6, AT_DATABASE],
  "an immediate restart of the database": [restart("SIGQUIT"), 9, AT_DATABASE],
  "a dropped connection": [({ held }) => held.link.cut(), 50, [...AT_DATABASE, ...AT_AGENT]],
  "a connection dropped in the middle of a message": [
    ({ held }) => {
      held.pass(held.text.length - 3);
      setImmediate(held.link.cut);
    },
    10,
    [...AT_DATABASE, ...AT_AGENT],
  ],
  "every connection to the database dropped": [({ member }) => member.back.cutAll(), 6, AT_DATABASE],
  "every agent's connection dropped": [({ member }) => member.front.cutAll(), 5, AT_AGENT],
};

function seeded(seed: number): Random {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 100_000 });
  let drawn = 0;
  return (limit) => numbers[drawn++ % numbers.length] % limit;
}

function planFaults(random: Random) {
  return Object.entries(HARMS)
    .flatMap(([name, [harm, times, moments]]) =>
      Array.from({ length: times }, (_, i) => ({ name, harm, moment: moments[i % moments.length] })),
    )
    .map((fault) => ({ ...fault, board: random(2), statements: 1 + random(4), order: random(2 ** 30) }))
    .sort((a, b) => a.order - b.order);
}

/** The reports that were sent of each kernel, as "kernel: count". */
function countsSent(uploads: Upload[]) {
  const counts = new Map<string, number>();
  for (const { report, count } of uploads.flatMap(({ runs }) => runs.flatMap(({ sites }) => sites))) {
    const kernel = kernelIn(report.raw);
    counts.set(kernel, (counts.get(kernel) ?? 0) + count);
  }
  return [...counts].map(([kernel, count]) => `${kernel}: ${count}`).sort();
}

const kernelIn = (text: string) => /kernel_\d+/.exec(text)![0];

async function countsShown(member: Member, project: string) {
  const counts: string[] = [];
  for (let cursor: string | null = ""; cursor !== null;) {
    const page = await list(member.board(), project, cursor && `cursor=${encodeURIComponent(cursor)}`);
    for (const { title, count } of page.items) counts.push(`${kernelIn(title)}: ${count}`);
    cursor = page.nextCursor;
  }
  return counts.sort();
}

describeWith(["PostgreSQL"], `${AGENTS} agents and two boards on one PostgreSQL, seed ${SEED}`, () => {
  test("store every run once through 100 faults, with exact counts and no finding twice", async () => {
    const postgres = await startPostgres();
    onTestFinished(() => postgres.stop());
    const url = await postgres.createDatabase();
    await query(url, "ALTER ROLE postgres SET idle_in_transaction_session_timeout = '5s'");
    const members = [await startMember(url), await startMember(url)];
    const faults = planFaults(seeded(SEED));
    expect(faults).toHaveLength(100);

    const urls = members.map((member) => member.url);
    const fleet = startFleet(AGENTS, urls, seeded(SEED + 1));
    for (const [i, { name, harm, moment, board, statements }] of faults.entries()) {
      if (i % 25 === 0) fleet.wakeAll();
      // A fault waits for an upload to reach its moment and holds it there, so none can miss.
      let held: Passage | undefined;
      void members[board].moments[moment](statements).then((passage) => (held = passage));
      await vi.waitFor(() => expect(held, `fault ${i}: ${name}, ${moment}`).toBeDefined(), PATIENCE);
      await harm({ member: members[board], postgres, held: held! });
    }
    await fleet.finish();
    const { made, counts } = fleet;
    console.log(`${made.length} uploads, of which at least ${counts.duplicates} were stored and then sent again`);

    expect(fleet.spooled()).toEqual([]);
    expect(fleet.refusals).toEqual([]);
    expect(counts).toMatchObject({ acknowledged: made.length, mostAtOnce: AGENTS });
    expect(counts.duplicates).toBeGreaterThan(20);
    for (const { statuses } of members) expect([...statuses].sort()).toEqual([200, 201, 503]);

    const stored = await query(url, "SELECT key, log_name FROM uploads LEFT JOIN runs ON upload_id = uploads.id");
    expect(stored.map(({ key, log_name }) => `${key} ${log_name}`).sort()).toEqual(
      made.flatMap(({ id, runs }) => runs.map(({ logName }) => `${id} ${logName}`)).sort(),
    );
    const receipts: { slug: string; receipt: Receipt }[] = await query(
      url,
      "SELECT slug, receipt FROM uploads JOIN projects ON project_id = projects.id",
    );
    for (const project of PROJECTS) {
      const sent = countsSent(made.filter((upload) => upload.project === project));
      for (const member of members) expect(await countsShown(member, project)).toEqual(sent);
      const calledNew = receipts
        .filter(({ slug }) => slug === project)
        .flatMap(({ receipt }) => receipt.findings.filter(({ isNew }) => isNew).map(({ title }) => kernelIn(title)));
      expect(calledNew.sort()).toEqual(sent.map(kernelIn).sort());
    }
  }, 2_400_000);
});
