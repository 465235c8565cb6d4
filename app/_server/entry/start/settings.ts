import { type AccessSettings, readAccessSettings, webAddress } from "@/app/_server/domains/auth/settings";
import { readDatabaseUrl } from "@/app/_server/platform/db/postgres";
import { type ForgeAccess, type ForgeName, FORGES } from "@/app/_server/reactions/forge/forge";
import { LOG_FORMATS, LOG_LEVELS, type LogSettings } from "@/app/_server/platform/telemetry/log";

/** The board's environment variables. An empty one counts as unset. */
export interface Settings {
  databaseUrl: string | null;
  adminToken: string | null;
  access: AccessSettings;
  publicUrl: string | null;
  forges: Record<ForgeName, ForgeAccess>;
  metricsToken: string | null;
  log: LogSettings;
  /** Null keeps everything. */
  retentionDays: number | null;
  /** When told to stop: how long to go on answering, and then how long requests in progress may take. */
  drainMs: number;
  graceMs: number;
  writesAMinute: number | null;
}

const DEFAULT_GRACE_SECONDS = 10;
const MAX_WAIT_SECONDS = 3600;
const MAX_RETENTION_DAYS = 36_500;

const read = (name: string): string | null => process.env[name]?.trim() || null;

export function readSettings(): Settings {
  const publicUrl = read("RACEBOARD_PUBLIC_URL");
  return {
    databaseUrl: readDatabaseUrl(),
    adminToken: read("RACEBOARD_ADMIN_TOKEN"),
    access: readAccessSettings(read),
    publicUrl: publicUrl && publicOrigin(publicUrl),
    forges: { github: forgeAccess("github"), gitlab: forgeAccess("gitlab") },
    metricsToken: read("RACEBOARD_METRICS_TOKEN"),
    log: logSettings(),
    retentionDays: wholeNumber("RACEBOARD_RETENTION_DAYS", 1, MAX_RETENTION_DAYS),
    writesAMinute: wholeNumber("RACEBOARD_WRITES_A_MINUTE", 1, 1e9),
    drainMs: (wholeNumber("RACEBOARD_DRAIN_SECONDS", 0, MAX_WAIT_SECONDS) ?? 0) * 1000,
    graceMs: (wholeNumber("RACEBOARD_SHUTDOWN_SECONDS", 0, MAX_WAIT_SECONDS) ?? DEFAULT_GRACE_SECONDS) * 1000,
  };
}

/** A person at a terminal wants to hear only of trouble. */
function logSettings(): LogSettings {
  const { isTTY } = process.stderr;
  return {
    level: oneOf("RACEBOARD_LOG_LEVEL", LOG_LEVELS) ?? (isTTY ? "warn" : "info"),
    format: oneOf("RACEBOARD_LOG_FORMAT", LOG_FORMATS) ?? (isTTY ? "text" : "json"),
  };
}

function oneOf<Word extends string>(name: string, words: readonly Word[]): Word | null {
  const text = read(name);
  const word = words.find((it) => it === text) ?? null;
  if (text && !word) throw new Error(`${name} must be one of ${words.join(", ")}: "${text}"`);
  return word;
}

function wholeNumber(name: string, least: number, most: number): number | null {
  const text = read(name);
  if (text === null) return null;
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new Error(`${name} must be a whole number from ${least} to ${most}, or unset: "${text}"`);
}

function publicOrigin(text: string): string {
  const url = webAddress(text);
  if (url?.pathname === "/") return url.origin;
  throw new Error(`RACEBOARD_PUBLIC_URL must be an address with no path, such as https://board.example.org: "${text}"`);
}

function forgeAccess(name: ForgeName): ForgeAccess {
  const { tokenVariable, urlVariable, apiUrl } = FORGES[name];
  const [token, text] = [read(tokenVariable), read(urlVariable) ?? apiUrl];
  // fetch would refuse such a header later, and quote the token in its message.
  if (token && /[^!-~]/.test(token)) throw new Error(`${tokenVariable} holds a space or a character that no token has`);
  const url = webAddress(text);
  if (url && url.href === url.origin + url.pathname) return { token, apiUrl: url.href.replace(/\/+$/, "") };
  throw new Error(`${urlVariable} must be an address with no password or query, such as ${apiUrl}`);
}
