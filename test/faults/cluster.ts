// Boards on one PostgreSQL, each with a proxy in front of it and another between it and the database.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { Client } from "pg";
import { onTestFinished } from "vitest";
import { startBoard } from "../support/board";
import { type Link, type Passage, type Proxy, startProxy } from "./proxy";

/** How the ids of these tests' uploads begin, by which a proxy knows an upload's transaction. */
const MARK = "fa017000";
export const markedId = () => MARK + randomUUID().slice(MARK.length);

/** A board that can be killed and started again at the same address. */
export async function startMember(databaseUrl: string) {
  const { host, port, database } = new Client(databaseUrl);
  const statuses = new Set<number>();
  /** For each connection that is storing an upload, how many statements it has sent since it named the upload. */
  const storing = new Map<Link, number>();

  const back = await startProxy(
    () => ({ path: join(host, `.s.PGSQL.${port}`) }),
    ({ link, from, text }) => {
      if (from === "server") return;
      if (/BEGIN|ROLLBACK/.test(text)) storing.delete(link);
      else if (storing.has(link) || text.includes(MARK)) storing.set(link, (storing.get(link) ?? 0) + 1);
    },
  );
  const env = { DATABASE_URL: `postgresql://postgres@127.0.0.1:${back.port}/${database}` };
  let board = await startBoard({ env });
  const front = await startProxy(
    () => ({ host: "127.0.0.1", port: board.port }),
    ({ from, text }) => {
      const status = from === "server" && /^HTTP\/1\.1 (\d+)/.exec(text)?.[1];
      if (status) statuses.add(Number(status));
    },
  );
  onTestFinished(async () => {
    await board.end("SIGKILL");
    await board.stop();
    for (const proxy of [front, back]) proxy.stop();
  });

  const isCommit = ({ link, text }: Passage) => text.includes("COMMIT") && storing.has(link);
  const at = (proxy: Proxy, from: Passage["from"], fits: (passage: Passage) => boolean) =>
    proxy.catch((passage) => passage.from === from && fits(passage));
  return {
    url: `http://127.0.0.1:${front.port}`,
    ...{ front, back },
    /** Every status that it has answered an agent with. */
    statuses,
    board: () => board,
    kill: () => board.end("SIGKILL"),
    async revive() {
      await board.stop();
      board = await startBoard({ env });
    },
    /** Each holds the next upload that gets so far. */
    moments: {
      "in the request": () => at(front, "client", ({ text }) => text.includes("\x1f\x8b")),
      "in the transaction": (statements = 1) =>
        at(back, "client", ({ link, text }) => storing.get(link) === statements && !text.includes("COMMIT")),
      "before the commit": () => at(back, "client", isCommit),
      "after the commit": () => at(back, "server", isCommit),
      "before the receipt": () => at(front, "server", ({ text }) => text.startsWith("HTTP/1.1 20")),
    },
  };
}

export type Member = Awaited<ReturnType<typeof startMember>>;
