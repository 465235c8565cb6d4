import { randomUUID } from "node:crypto";
import { z } from "zod";
import { readLog } from "@/core/read-log";
import { type Run, runSchema, type Upload, UPLOAD_VERSION, uploadSchema } from "@/core/schema/upload";
import { TOOLS } from "@/core/vocabulary";
import { validate } from "@/app/_server/platform/http/refusal";

export const logOptionsSchema = z.object({
  project: uploadSchema.shape.project,
  /** The file's name. */
  name: runSchema.shape.target.default("pasted log"),
  /** By default the name, less its extension. */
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

/** A log in any known format, as an upload of one run. */
export async function uploadOfLog({ name, target, tool, ...where }: LogOptions, source: LogSource): Promise<Upload> {
  const read = await runOfLog(name, source);
  const run = { ...read, target: target ?? read.target, tool: read.tool ?? tool ?? null };
  return { version: UPLOAD_VERSION, id: randomUUID(), ...where, runs: [run] };
}

export async function runOfLog(logName: string, source: LogSource): Promise<Run> {
  const { tool, sites, reasons, notes } = await readLog(source instanceof Uint8Array ? [source] : source);
  return {
    ...{ tool, sites, reasons, notes, logName },
    target: logName.replace(/(?<=.)(\.(log|txt|xml|out))?(\.gz)?$/i, ""),
    source: "import",
    startedAt: new Date().toISOString(),
    machine: {},
    snippets: [],
  };
}
