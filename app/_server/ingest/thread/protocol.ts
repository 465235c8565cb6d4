// What the server and a reading thread tell each other, on a channel of their own for each job.
import type { MessagePort } from "node:worker_threads";
import type { Refusal } from "../../http/refusal";
import { forEachPaced, textBatches } from "../../pace";
import type { LogOptions } from "../log-upload";
import type { PreparedBug, PreparedRun, PreparedUpload } from "../prepare";
import type { Address } from "../wire";

export type Job = { kind: "upload"; address: Address; gzipped: boolean } | { kind: "log"; options: LogOptions };

export interface Assignment {
  job: Job;
  port: MessagePort;
}

/** The server answers "more" with the body's next bytes, or with null at its end. */
export type News = "more" | { packed: Packed } | { refusal: Pick<Refusal, "code" | "message"> };

/** A prepared upload in pieces that cross threads with no copy, and that the server can parse one at a time. */
export interface Packed extends Omit<PreparedUpload, "runs"> {
  /** Lines of JSON: in order, each run and then its bugs. A bug has its reports after a tab, which JSON never holds. */
  pieces: Uint8Array<ArrayBuffer>[];
}

export function pack({ upload, digest, runs }: PreparedUpload): Packed {
  const items = runs.flatMap((run) => [{ ...run, bugs: [] }, ...run.bugs]);
  const lineOf = (item: PreparedRun | PreparedBug): string =>
    "bugs" in item ? JSON.stringify(item) : `${JSON.stringify({ ...item, reports: "" })}\t${item.reports}`;
  const encoder = new TextEncoder();
  const pieces = Array.from(textBatches(items, lineOf), (lines) => encoder.encode(lines.join("\n")));
  return { upload: { ...upload, runs: [] }, digest, pieces };
}

/** About as much as it takes of the heap once it is unpacked. */
export function sizeOf({ upload, pieces }: Packed): number {
  return pieces.reduce((sum, { length }) => sum + length, JSON.stringify(upload).length);
}

export async function unpack({ upload, digest, pieces }: Packed): Promise<PreparedUpload> {
  const runs: PreparedRun[] = [];
  await forEachPaced(pieces, (piece) => {
    for (const line of Buffer.from(piece.buffer).toString().split("\n")) {
      const [json = "", reports = ""] = line.split("\t");
      const item = JSON.parse(json) as PreparedRun | PreparedBug;
      if ("bugs" in item) runs.push(item);
      else runs.at(-1)?.bugs.push(Object.assign(item, { reports }));
    }
  });
  return { upload: { ...upload, runs: runs.map(({ run }) => run) }, digest, runs };
}
