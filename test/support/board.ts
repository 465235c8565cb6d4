import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { SHORT_LIVED } from "./short-lived.js";
import { emptyDatabase, migratedDatabase } from "./templates";

export const ROOT = join(import.meta.dirname, "..", "..");
export const RACEBOARD = join(ROOT, "bin", "raceboard.js");

export const ADMIN_TOKEN = "the-admin-token-of-the-tests";

/** For a process that opens a database. Benchmarks run without them, and so do their boards. */
export const V8_FLAGS = SHORT_LIVED.filter((flag) => process.execArgv.includes(flag));

export interface BoardOptions {
  /** The user's home, which holds the data too. A new temporary folder by default, removed by `stop`. */
  home?: string;
  /** A free one by default. */
  port?: number;
  env?: Record<string, string>;
  args?: string[];
  /** The command of another installation. */
  raceboard?: string;
}

/** A user who has nothing but a home: none of the tester's own board, token or database. */
export function userEnv(home: string): Record<string, string> {
  const inherited = ["PATH", "NEXT_DIST_DIR"].filter((name) => process.env[name]);
  return {
    ...Object.fromEntries(inherited.map((name) => [name, process.env[name]])),
    HOME: home,
    XDG_STATE_HOME: join(home, "state"),
  };
}

/** `raceboard serve` as a process, for tests that expect it to fail. */
export function spawnBoard(home: string, { port = 0, env = {}, args = [], raceboard = RACEBOARD }: BoardOptions = {}) {
  const serve = ["serve", "--data", join(home, "data"), "--port", `${port}`, ...args];
  return execa(process.execPath, [...V8_FLAGS, raceboard, ...serve], {
    env: { ...userEnv(home), RACEBOARD_ADMIN_TOKEN: ADMIN_TOKEN, ...env },
    extendEnv: false,
    reject: false,
    forceKillAfterDelay: false,
  });
}

/** Gives a board with no DATABASE_URL of its own a database, by its home. test/app/on-postgres.test.ts sets it. */
export const defaultDatabase: { urlFor?: (home: string) => Promise<string> } = {};

/** Spares a home's first embedded board the making of its database. */
export async function prepareEmbedded(home: string, template = emptyDatabase) {
  if (existsSync(join(home, "data"))) return;
  cpSync(await template(), join(home, "data", "postgres"), { recursive: true });
}

/** Starts the built board (`npm test` builds it), and resolves once it has printed its sign-in link. */
export async function startBoard(options: BoardOptions = {}) {
  const home = options.home ?? mkdtempSync(join(tmpdir(), "raceboard-"));
  const DATABASE_URL = options.env?.DATABASE_URL ?? (await defaultDatabase.urlFor?.(home)) ?? "";
  if (!DATABASE_URL) await prepareEmbedded(home, migratedDatabase);
  const child = spawnBoard(home, { ...options, env: { ...options.env, DATABASE_URL } });
  let output = "";
  const signInUrl = await new Promise<string>((resolve, reject) => {
    let link: string | undefined;
    const hear = (chunk: Buffer) => {
      output += chunk.toString();
      link ??= /Sign in: (\S+)\n/.exec(output)?.[1];
      if (link) resolve(link);
    };
    child.stdout.on("data", hear);
    child.stderr.on("data", hear);
    void child.then(() => reject(new Error(`The board did not start:\n${output}`)));
  });
  const announced = JSON.parse(readFileSync(join(home, "state", "raceboard", "board.json"), "utf8"));
  const url: string = announced.url;

  const end = (signal: NodeJS.Signals) => {
    child.kill(signal);
    return child;
  };
  return {
    url,
    port: Number(new URL(url).port),
    signInUrl,
    home,
    /** For an agent of the same user, which finds this board by itself. */
    env: userEnv(home),
    localToken: announced.token as string,
    output: () => output,
    /** The whole lines of its log so far. */
    log: () => (output.match(/^\{.*\n/gm) ?? []).map((line) => JSON.parse(line)),
    /** Calls the API, as the admin unless `headers` are given. A body that is not bytes or text is sent as JSON. */
    async api(method: string, path: string, body?: unknown, headers?: Record<string, string>) {
      const response = await fetch(`${url}/api/v1${path}`, {
        method,
        headers: headers ?? { authorization: `Bearer ${ADMIN_TOKEN}` },
        body: body instanceof Uint8Array || typeof body === "string" ? (body as BodyInit) : JSON.stringify(body),
      });
      return { status: response.status, body: await response.json() };
    },
    /** Ends the process and keeps its files, for a board started on the same home. */
    end,
    async stop() {
      await end("SIGTERM");
      if (!options.home) rmSync(home, { recursive: true, force: true });
    },
  };
}

/** Follows a sign-in link, and returns the session's cookie. */
export async function cookieFrom(link: string) {
  return (await fetch(link, { redirect: "manual" })).headers.getSetCookie()[0].split(";")[0];
}

export type Board = Awaited<ReturnType<typeof startBoard>>;
