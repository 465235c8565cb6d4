import { AsyncLocalStorage } from "node:async_hooks";
import { format, stripVTControlCharacters } from "node:util";
import { type Level, type Logger, pino } from "pino";
import { causeOf } from "@/core/base/cause";

export const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"] as const;
export const LOG_FORMATS = ["json", "text"] as const;

export interface LogSettings {
  level: (typeof LOG_LEVELS)[number];
  format: (typeof LOG_FORMATS)[number];
}

/** Past this, whoever reads the log has stopped reading, and the board would rather lose lines than memory. */
const BACKLOG_BYTES = 4 * 2 ** 20;

interface Logging {
  logger: Logger;
  requestIds: AsyncLocalStorage<string>;
  format: LogSettings["format"];
  droppedLines: number;
}

// Next loads a module once for each bundle, so a module's own variable would not be shared.
const shared = globalThis as { raceboardLogging?: Logging };

const logging: Logging = (shared.raceboardLogging ??= {
  logger: pino(
    {
      level: "warn",
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { err: describeError },
      mixin: (): object => ({ requestId: logging.requestIds.getStore() }),
    },
    { write },
  ),
  requestIds: new AsyncLocalStorage(),
  format: "text",
  droppedLines: 0,
});

/** The board's log, on standard error. Give an error as `{ err }`. */
export const log: Logger = logging.logger;

export const droppedLogLines = (): number => logging.droppedLines;

export function configureLog({ level, format }: LogSettings): void {
  log.level = level;
  logging.format = format;
}

/** Whatever runs under an id, now or later, names that request in what it logs. */
export const { requestIds } = logging;

/** Next tells of a page that failed on the console, which would put plain text between the JSON lines. */
export function captureConsole(): void {
  for (const level of ["warn", "error"] as const) {
    console[level] = (...args: unknown[]) => {
      const err = args.find((arg) => arg instanceof Error);
      const words = args.map((arg) => (arg instanceof Error ? causeOf(arg) : arg));
      log[level]({ err }, stripVTControlCharacters(format(...words)).trim());
    };
  }
}

/** Next makes standard error blocking as it starts, and a pipe that nobody reads would then stop the whole board. */
export function unblockLog(): void {
  const { isTTY, _handle: pipe } = process.stderr as { isTTY?: boolean; _handle?: { setBlocking?(on: boolean): void } };
  if (!isTTY) pipe?.setBlocking?.(false);
}

/** Not all of its fields, as pino would: the database's errors carry the failing row, or the client and its password. */
function describeError(error: unknown): object | undefined {
  if (error === undefined) return undefined;
  const { name, code, stack }: Partial<NodeJS.ErrnoException> = error instanceof Error ? error : {};
  return { type: name, code, message: causeOf(error), stack };
}

function write(line: string): void {
  if (process.stderr.writableLength > BACKLOG_BYTES) logging.droppedLines++;
  else process.stderr.write(logging.format === "json" ? line : asText(line));
}

type Entry = { time: string; level: Level; msg: string; err?: { message: string; stack?: string } };

const NOT_FOR_PEOPLE = ["pid", "hostname"];

function asText(line: string): string {
  const { time, level, msg, err, ...fields } = JSON.parse(line) as Entry;
  const pairs = Object.entries(fields)
    .filter(([name]) => !NOT_FOR_PEOPLE.includes(name))
    .map(([name, value]) => ` ${name}=${String(value)}`);
  const head = `${new Date(time).toTimeString().slice(0, 8)} ${level.padEnd(5)} ${msg}`;
  const frames = level === "error" ? (err?.stack?.match(/\n {4}at .*/g) ?? []) : [];
  const text = `${head}${err && !msg.includes(err.message) ? `: ${err.message}` : ""}${pairs.join("")}`;
  // An error may quote what a user sent, which must not drive the terminal.
  return `${text.replace(/\p{Cc}+/gu, " ")}${frames.join("").replace(/[^\P{Cc}\n]/gu, " ")}\n`;
}
