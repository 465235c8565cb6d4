// The entry of dist/board/main.js: everything that happens before and after Next answers requests.
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import type { RequestListener } from "node:http";
import { join } from "node:path";
import type { Pool } from "pg";
import type { BoardModule, BoardOptions } from "@/core/schema/board-server";
import { issueCredential } from "@/app/_server/domains/auth/credentials";
import { hashSecret, newSecret } from "@/app/_server/platform/secrets";
import { addListeners } from "@/app/_server/domains/news";
import { regroupStored } from "@/app/_server/domains/regroup";
import type { Database } from "@/app/_server/platform/db/database";
import { openEmbedded } from "@/app/_server/platform/db/embedded";
import { lockDirectory } from "@/app/_server/platform/db/embedded/lock";
import { migrate, migrationsFolder } from "@/app/_server/platform/db/migrate";
import { openPostgres } from "@/app/_server/platform/db/postgres";
import { DELIVERY_STATES } from "@/app/_server/platform/deliveries/queue";
import { admitsPageWrite } from "@/app/_server/platform/http/cross-site";
import { within } from "@/app/_server/platform/pace";
import { setRuntime } from "@/app/_server/platform/runtime";
import { captureConsole, configureLog, log, unblockLog } from "@/app/_server/platform/telemetry/log";
import { startMetrics } from "@/app/_server/platform/telemetry/metrics";
import { observeRequests } from "@/app/_server/platform/telemetry/requests";
import { forgeListener } from "@/app/_server/reactions/forge/requests";
import { webhookListener } from "@/app/_server/reactions/webhooks/requests";
import { workUnasked } from "./background";
import { listen, type Listener } from "./listen";
import { readSettings, type Settings } from "./settings";
import { drain, stopSignal } from "./stop";

export { backUp, restore } from "../backup";

/** Bearer tokens may be tried at any rate. */
const GUESSABLE_LENGTH = 16;
/** For the database to close, beyond the time that requests get. */
const CLOSE_LIMIT_MS = 10_000;

export const runBoard: BoardModule["runBoard"] = async (options) => {
  const { root, data, host, port } = options;
  const settings = readSettings();
  configureLog(settings.log);
  if (settings.adminToken && settings.adminToken.length < GUESSABLE_LENGTH) {
    log.warn("RACEBOARD_ADMIN_TOKEN is short enough to guess. Make one with: openssl rand -hex 32");
  }
  const unlock = settings.databaseUrl ? null : lockDirectory(data);
  const stopping = new AbortController();
  let listener: Listener | undefined;
  let background: Promise<void> | undefined;
  let database: Database | undefined;
  try {
    listener = await listen(host, port);
    database = await (settings.databaseUrl ? openPostgres(settings.databaseUrl) : openEmbedded(root, data));
    await migrate(database.pool, migrationsFolder(root));
    const access = await openAccess(root, database.pool, settings, listener.url);
    addListeners(forgeListener, webhookListener);
    await regroupStored();
    const handler = await prepareNext(options, listener);
    background = workUnasked(settings, data, listener.url, stopping.signal);
    const stopped = stopSignal();
    await options.onReady({ url: listener.url, database: database.description, ...access });
    listener.answerWith(handler);
    log.info({ url: listener.url, database: database.description }, "started");
    const ending = await Promise.race([stopped, database.failure]);
    if (ending instanceof Error) throw ending;
    await drain(ending, settings.drainMs);
  } finally {
    const stop = async (): Promise<void> => {
      // Requests and background work end first, then the database closes, and only then may another board have it.
      stopping.abort();
      await Promise.all([listener?.close(settings.graceMs), background]);
      await database?.close();
      unlock?.();
    };
    // It may hang on a database that does not answer. Ending with the rest undone is as safe as being killed.
    if ((await within(settings.graceMs + CLOSE_LIMIT_MS, stop())) === null) log.warn("stopped with work unfinished");
  }
};

/** Hands the database and the accepted tokens to pages and routes, and makes the two ways in for this user. */
async function openAccess(
  root: string,
  pool: Pool,
  { adminToken, metricsToken, access, publicUrl, forges, writesAMinute }: Settings,
  url: string,
): Promise<{ localToken: string; signInUrl: string }> {
  const localToken = newSecret();
  const tokenHashes = { local: hashSecret(localToken), admin: adminToken && hashSecret(adminToken) };
  const metrics = { read: startMetrics(pool, DELIVERY_STATES), tokenHash: metricsToken && hashSecret(metricsToken) };
  const boardId = await boardIdOf(pool);
  setRuntime({ pool, root, access, publicUrl, forges, tokenHashes, metrics, writesAMinute, boardId });
  return { localToken, signInUrl: `${publicUrl ?? url}/sign-in/link?token=${await issueCredential("sign-in")}` };
}

async function boardIdOf(pool: Pool): Promise<string> {
  const proposed = randomBytes(4).toString("hex");
  const { rows } = await pool.query<{ value: string }>(
    `INSERT INTO settings (name, value) VALUES ('board-id', $1)
     ON CONFLICT (name) DO UPDATE SET value = settings.value RETURNING value`,
    [proposed],
  );
  return rows[0]?.value ?? proposed;
}

async function prepareNext({ root, host, dev = false }: BoardOptions, listener: Listener): Promise<RequestListener> {
  const pages = dev ? null : join(root, process.env.NEXT_DIST_DIR || ".next");
  if (pages && !existsSync(join(pages, "BUILD_ID"))) {
    throw new Error(`the board's pages are not built yet. Run \`npm run build\` in ${root}`);
  }
  // Next and React choose their builds by NODE_ENV as they load, whatever the user's shell had in it.
  Object.assign(process.env, { NODE_ENV: dev ? "development" : "production", NEXT_TELEMETRY_DISABLED: "1" });
  if (!dev) captureConsole();
  const { default: next } = await import("next");
  const app = next({ dir: root, dev, hostname: host, port: listener.port, httpServer: listener.server });
  await app.prepare();
  if (!dev) unblockLog();
  const handle = app.getRequestHandler();
  const answer: RequestListener = (request, response) => {
    if (admitsPageWrite(request, response)) void handle(request, response);
  };
  return observeRequests(answer, pages);
}
