import { chownSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { Client } from "pg";
import { afterAll, beforeAll, describe, vi } from "vitest";
import { describeWith, NEEDS } from "./needs";

/** PostgreSQL refuses to run as root. */
export const POSTGRES_USER = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;

/** Hours and minutes away from UTC, so that code which takes the server's zone for granted fails its tests. */
const ZONE = "Asia/Kathmandu";

export async function query(url: string, sql: string) {
  const client = new Client(url);
  await client.connect();
  try {
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}

/** A PostgreSQL server of the test's own, on a socket in a private folder. Its data is there too, or on `disk`. */
export async function startPostgres(disk = ".") {
  const programs = dirname(realpathSync(NEEDS.PostgreSQL.path!));
  const folder = mkdtempSync(join(tmpdir(), "raceboard-pg-"));
  if (POSTGRES_USER) chownSync(folder, POSTGRES_USER.uid, POSTGRES_USER.gid);
  const options = { ...POSTGRES_USER, cwd: folder };
  const data = join(disk, "data");
  const initdbArgs = ["-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"];
  await execa(join(programs, "initdb"), initdbArgs, options);

  const urlOf = (database: string) => `postgresql://postgres@${encodeURIComponent(folder)}:5432/${database}`;
  const launch = () => {
    const args = ["-D", data, "-k", folder, "-p", "5432", "-c", "listen_addresses=", "-c", `timezone=${ZONE}`];
    return execa(join(programs, "postgres"), args, { ...options, reject: false, stdio: "ignore" });
  };
  const ready = () => vi.waitFor(() => query(urlOf("postgres"), "SELECT 1"), { timeout: 120_000, interval: 100 });
  let server = launch();
  await ready();
  /** SIGINT is a fast shutdown, and SIGQUIT an immediate one, after which the server recovers as from a crash. */
  const halt = async (signal: "SIGINT" | "SIGQUIT" = "SIGINT") => {
    server.kill(signal);
    await server;
  };

  let databases = 0;
  return {
    /** The URL of a new, empty database. */
    async createDatabase() {
      const name = `board_${++databases}`;
      await query(urlOf("postgres"), `CREATE DATABASE ${name}`);
      return urlOf(name);
    },
    halt,
    async resume() {
      server = launch();
      await ready();
    },
    async stop() {
      await halt();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;

/** Runs a suite on each sort of database. `newDatabase` gives the environment for a board with an empty one. */
export function describeOnEachDatabase(
  name: string,
  suite: (newDatabase: () => Promise<Record<string, string>>) => void,
) {
  describe(`${name}, on the embedded database`, () => suite(async () => ({})));
  describeWith(["PostgreSQL"], `${name}, on PostgreSQL`, () => {
    let postgres: Postgres;
    beforeAll(async () => void (postgres = await startPostgres()));
    afterAll(() => postgres?.stop());
    suite(async () => ({ DATABASE_URL: await postgres.createDatabase() }));
  });
}
