// The content of a checkpoint: gzipped lines of JSON. The first is a whole upload, in which the runs still to come are
// incomplete. Each later one tells of a run that has ended, so saving a result costs the same however long the list is.
import { createHash } from "node:crypto";
import { constants, gunzipSync, gzipSync } from "node:zlib";
import type { Run, Skip, Upload } from "@/core/schema/upload";
import { parseJson } from "@/core/base/json";

export type Entry = { run: Run } | { skip: Skip };

/** Gzip streams that follow each other read as one. */
export const lineOf = (content: Upload | Entry): Buffer => gzipSync(`${JSON.stringify(content)}\n`);

const keyOf = ({ target, tool }: Run | Skip): string => `${tool} ${target}`;

/** The upload that a checkpoint has come to. A last line that a kill cut short is left out. */
export function replay(content: Buffer): Upload {
  const [first = "", ...lines] = gunzipSync(content, { finishFlush: constants.Z_SYNC_FLUSH }).toString().split("\n");
  const upload = JSON.parse(first) as Upload;
  const entries = lines.flatMap((line) => (parseJson(line) as Entry | null | undefined) ?? []);
  if (entries.length === 0) return upload;
  const runs = new Map(upload.runs.map((run) => [keyOf(run), run]));
  const skipped = new Map(upload.skipped?.map((skip) => [keyOf(skip), skip]));
  for (const entry of entries) {
    if ("run" in entry) runs.set(keyOf(entry.run), entry.run);
    else skipped.set(keyOf(entry.skip), entry.skip);
  }
  // An upload needs a run, and skips alone have checked nothing.
  const kept = [...runs].filter(([key], i) => !skipped.has(key) || (i === 0 && skipped.size >= runs.size));
  return {
    ...upload,
    id: derivedId(upload.id, entries.length),
    runs: kept.map(([, run]) => run),
    skipped: [...skipped.values()],
  };
}

/** Two readers of one state agree on its id, and a later state has another: a board takes one content for each id. */
function derivedId(id: string, entries: number): string {
  return id.slice(0, -12) + createHash("sha256").update(`${id} ${entries}`).digest("hex").slice(0, 12);
}
