import { readdir, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Snippet } from "@/core/schema/report";
import { type Run, UPLOAD_VERSION } from "@/core/schema/upload";
import { LINES_AROUND } from "@/core/identity/snippets";
import { getDb } from "@/app/_server/platform/db";
import { getRuntime } from "@/app/_server/platform/runtime";
import { storeUpload } from ".";
import { runOfLog } from "./log-upload";
import { prepareUpload } from "./prepare";

const SAMPLES_PROJECT = "samples";

/** Fixed, so that two clicks at once count once. */
const UPLOAD_ID = "5a3b1e50-0000-4000-8000-000000000001";

/** Loads the recordings in samples/ unless they are there already. Returns their project's slug. */
export async function loadSamples(): Promise<string> {
  const project = SAMPLES_PROJECT;
  if ((await getDb().upload.count({ where: { key: UPLOAD_ID, project: { slug: project } } })) > 0) return project;
  // The comment keeps the bundler from tracing the whole installation as this route's files.
  const folder = join(/* turbopackIgnore: true */ getRuntime().root, "samples");
  const logs = await readFolder(join(folder, "logs"));
  const programs = await readFolder(join(folder, "programs"));
  const runs: Run[] = [];
  for (const [name, bytes] of logs) {
    const run = await runOfLog(name, bytes);
    runs.push({ ...run, source: "sample", snippets: snippetsOf(run, programs) });
  }
  const where = { project, branch: null, commit: null, pr: null };
  await storeUpload(prepareUpload({ version: UPLOAD_VERSION, id: UPLOAD_ID, ...where, runs }));
  return project;
}

async function readFolder(folder: string): Promise<Map<string, Buffer>> {
  const names = (await readdir(folder)).sort();
  return new Map(await Promise.all(names.map(async (name) => [name, await readFile(join(folder, name))] as const)));
}

function snippetsOf({ sites }: Run, programs: Map<string, Buffer>): Snippet[] {
  const frames = sites.flatMap(({ report }) => report.stacks.flatMap((stack) => stack.frames));
  const places = new Map(frames.map((frame) => [`${frame.file}:${frame.line}`, frame]));
  return [...places.values()].flatMap(({ file, line }) => {
    const program = programs.get(basename(file ?? ""));
    if (!file || !line || !program) return [];
    const firstLine = Math.max(1, line - LINES_AROUND);
    const lines = program.toString().split("\n");
    return { file, path: basename(file), firstLine, lines: lines.slice(firstLine - 1, line + LINES_AROUND) };
  });
}
