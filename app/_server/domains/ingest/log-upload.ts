import { randomUUID } from "node:crypto";
import { z } from "zod";
import { lacksTool, targetOfLog, targetOfPaste, toolOfLog } from "@/core/runs/imported-log";
import { readLog } from "@/core/readers/read-log";
import { type Run, runSchema, type Upload, UPLOAD_VERSION, uploadSchema } from "@/core/schema/upload";
import { TOOLS } from "@/core/schema/vocabulary";
import { Refusal, validate } from "@/app/_server/platform/http/refusal";

export const logOptionsSchema = z.object({
  project: uploadSchema.shape.project,
  /** The file's name. */
  name: runSchema.shape.target.optional(),
  /** By default the file's name, less its extension. A log with no name gets a target of its own. */
  target: runSchema.shape.target.optional(),
  /** For a log that does not name its tool, as a clean one does not. */
  tool: z.enum(TOOLS).optional(),
  branch: uploadSchema.shape.branch.default(null),
  commit: uploadSchema.shape.commit.default(null),
  pr: uploadSchema.shape.pr.default(null),
});

export type LogOptions = z.output<typeof logOptionsSchema>;
type LogSource = Uint8Array | Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

export function logOptionsOfParams(project: string, params: URLSearchParams): LogOptions {
  const given = Object.fromEntries([...params].filter(([, value]) => value !== ""));
  return validate(logOptionsSchema, { ...given, project, pr: given.pr && Number(given.pr) });
}

export interface SentLog {
  /** Of its file. */
  name: string | undefined;
  bytes: LogSource;
}

/** Logs in any known format, as one upload with a run for each: none of them is later than another. */
export async function uploadOfLogs(
  { project, branch, commit, pr, target, tool }: LogOptions,
  logs: Iterable<SentLog> | AsyncIterable<SentLog>,
): Promise<Upload> {
  const runs: Run[] = [];
  for await (const { name, bytes } of logs) {
    const run = await runOfLog(name, bytes);
    runs.push({ ...run, target: target ?? run.target, named: target !== undefined, tool: toolOfLog(run, tool) });
  }
  if (runs.length === 0) throw new Refusal("invalid", "the form holds no log");
  const [unknown, ...more] = runs.filter(lacksTool);
  if (unknown) {
    const which = `the log${unknown.logName ? ` ${unknown.logName}` : ""}${more.length > 0 ? ` (like ${more.length} more)` : ""}`;
    throw new Refusal("tool-needed", `${which} is clean, but does not say which tool wrote it: name the tool`);
  }
  return { version: UPLOAD_VERSION, id: randomUUID(), project, branch, commit, pr, runs };
}

export async function runOfLog(logName: string | undefined, source: LogSource): Promise<Run> {
  const { tool, sites, reasons, notes, suite } = await readLog(source instanceof Uint8Array ? [source] : source);
  return {
    ...{ tool, sites, reasons, notes, suite, logName },
    target: logName ? targetOfLog(logName) : targetOfPaste(),
    source: "import",
    startedAt: new Date().toISOString(),
    machine: {},
    snippets: [],
  };
}
