// The entry of dist/board/reader.js: a thread that turns a request's bytes into a prepared upload.
import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { type MessagePort, parentPort } from "node:worker_threads";
import { mayHoldUnstorable } from "@/app/_server/platform/db/storable";
import { BODY_LIMITS, decompress } from "@/app/_server/platform/http/body";
import { parseJsonBody } from "@/app/_server/platform/http/json";
import { Refusal } from "@/app/_server/platform/http/refusal";
import { uploadOfLogs } from "../log-upload";
import { type PreparedUpload, prepareUpload } from "../prepare";
import { readUpload } from "../wire";
import { logsOfForm } from "./form";
import { type Assignment, type Job, type News, pack } from "./protocol";

/** Asks for each chunk before it works on the one before, so that the network and the reader both stay busy. */
async function* bodyOf(port: MessagePort): AsyncGenerator<Uint8Array> {
  const ask = (): Promise<[Uint8Array | null]> => {
    port.postMessage("more" satisfies News);
    return once(port, "message") as Promise<[Uint8Array | null]>;
  };
  for (let coming = ask(); ;) {
    const [chunk] = await coming;
    if (!chunk) return;
    coming = ask();
    yield chunk;
  }
}

async function prepare(job: Job, body: AsyncIterable<Uint8Array>): Promise<PreparedUpload> {
  if (job.kind === "log") {
    const isForm = /^multipart\/form-data/i.test(job.contentType);
    const logs = isForm ? logsOfForm(body, job.contentType) : [{ name: job.options.name, bytes: body }];
    return prepareUpload(await uploadOfLogs(job.options, logs));
  }
  const sent = await buffer(body);
  const json = job.gzipped ? await decompress(sent, BODY_LIMITS.upload) : sent;
  return prepareUpload(readUpload(parseJsonBody(json), job.address), { isStorable: !mayHoldUnstorable(json) });
}

/** Anything but a refusal ends the thread, and reaches the server as its error. */
async function work({ job, port }: Assignment): Promise<void> {
  try {
    const packed = pack(await prepare(job, bodyOf(port)));
    const buffers = packed.pieces.map((piece) => piece.buffer);
    port.postMessage({ packed } satisfies News, buffers);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    port.postMessage({ refusal: { code: error.code, message: error.message } } satisfies News);
  }
}

parentPort?.on("message", (assignment: Assignment) => void work(assignment));
