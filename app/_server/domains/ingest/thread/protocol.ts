// What the server and a reading thread tell each other, on a channel of their own for each job.
import type { MessagePort } from "node:worker_threads";
import type { Refusal } from "@/app/_server/platform/http/refusal";
import { forEachPaced, textBatches } from "@/app/_server/platform/pace";
import type { LogOptions } from "../log-upload";
import { Payload } from "../payload";
import type { PreparedBug, PreparedRun, PreparedUpload } from "../prepare";
import type { Address } from "../wire";

const [TAB, NEWLINE] = [9, 10];

export type Job =
  { kind: "upload"; address: Address; gzipped: boolean } | { kind: "log"; options: LogOptions; contentType: string };

export interface Assignment {
  job: Job;
  port: MessagePort;
}

/** The server answers "more" with the body's next bytes, or with null at its end. */
export type News = "more" | { packed: Packed } | { refusal: Pick<Refusal, "code" | "message"> };

/** A prepared upload in pieces that cross threads with no copy, and that the server can parse one at a time. */
export interface Packed extends Omit<PreparedUpload, "runs"> {
  /** A line for each run and then for its bugs: JSON, a tab, and a bug's payload. */
  pieces: Uint8Array<ArrayBuffer>[];
}

export function pack({ upload, digest, runs }: PreparedUpload): Packed {
  const items = runs.flatMap((run) => [{ ...run, bugs: [] }, ...run.bugs]);
  const lineOf = (item: PreparedRun | PreparedBug): string =>
    "bugs" in item
      ? `${JSON.stringify(item)}\t`
      : `${JSON.stringify({ ...item, payload: null })}\t${item.payload.content.toString()}`;
  const encoder = new TextEncoder();
  const pieces = Array.from(textBatches(items, lineOf), (lines) => encoder.encode(`${lines.join("\n")}\n`));
  return { upload: { ...upload, runs: [] }, digest, pieces };
}

/** About as much memory as it takes once it is unpacked. */
export function sizeOf({ upload, pieces }: Packed): number {
  return pieces.reduce((sum, { length }) => sum + length, JSON.stringify(upload).length);
}

export async function unpack({ upload, digest, pieces }: Packed): Promise<PreparedUpload> {
  const runs: PreparedRun[] = [];
  await forEachPaced(pieces, (piece) => {
    const bytes = Buffer.from(piece.buffer);
    for (let start = 0; start < bytes.length;) {
      const [tab, end] = [bytes.indexOf(TAB, start), bytes.indexOf(NEWLINE, start)];
      const item = JSON.parse(bytes.toString("utf8", start, tab)) as PreparedRun | PreparedBug;
      if ("bugs" in item) runs.push(item);
      else runs.at(-1)?.bugs.push(Object.assign(item, { payload: new Payload(bytes.subarray(tab + 1, end)) }));
      start = end + 1;
    }
  });
  return { upload: { ...upload, runs: runs.map(({ run }) => run) }, digest, runs };
}
