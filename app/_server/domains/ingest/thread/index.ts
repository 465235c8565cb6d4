// Parsing and grouping a large upload takes seconds, and a log minutes, so both happen off the server's thread.
import { on } from "node:events";
import { join } from "node:path";
import { MessageChannel, type Worker } from "node:worker_threads";
import { Refusal } from "@/app/_server/platform/http/refusal";
import { getRuntime, singleton } from "@/app/_server/platform/runtime";
import { Turns } from "@/app/_server/platform/turns";
import type { PreparedUpload } from "../prepare";
import { type Assignment, type Job, type News, type Packed, sizeOf, unpack } from "./protocol";

/** An upload has arrived whole, and needs only a core. A log holds its thread for as long as its sender takes. */
const THREADS: Record<Job["kind"], number> = { upload: 2, log: 8 };
/** The logs ahead may be pipes that stay open for an hour, so a log waits for a thread only this long. */
const LOG_WAIT_SECONDS = 30;
const HEAP_MIB = 4096;
/** Room for an ordinary upload to come and go between two collections. */
const YOUNG_MIB = 96;
const IDLE_MS = 5 * 60_000;

type Body = Iterator<Uint8Array> | AsyncIterator<Uint8Array>;

interface Crew {
  turns: Turns;
  idle: { worker: Worker; retirement: NodeJS.Timeout }[];
}

/** `admit` is told the result's size before that reaches the heap, and may refuse it by throwing. */
export async function prepareOnThread(job: Job, body: Body, admit: (bytes: number) => void): Promise<PreparedUpload> {
  const crew = singleton(`${job.kind}-threads`, (): Crew => ({ turns: new Turns(THREADS[job.kind]), idle: [] }));
  const prepare = async (): Promise<PreparedUpload> => {
    const packed = await runJob(crew, job, body);
    admit(sizeOf(packed));
    return unpack(packed);
  };
  if (job.kind === "upload") return crew.turns.take(prepare);
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(tooManyLogs()), LOG_WAIT_SECONDS * 1000);
  return crew.turns.take(prepare, patience.signal).finally(() => clearTimeout(timer));
}

function tooManyLogs(): Refusal {
  const message = `the board is reading ${THREADS.log} other logs: send this one again in ${LOG_WAIT_SECONDS} s`;
  return new Refusal("too-many", message, LOG_WAIT_SECONDS);
}

async function runJob(crew: Crew, job: Job, body: Body): Promise<Packed> {
  const worker = hire(crew);
  const result = await converse(worker, job, body).catch((error: NodeJS.ErrnoException) => {
    void worker.terminate();
    if (error.code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
    throw new Refusal("too-large", `reading this ${job.kind} takes more than ${HEAP_MIB} MiB of memory: split it`);
  });
  rest(crew, worker);
  if ("refusal" in result) throw new Refusal(result.refusal.code, result.refusal.message);
  return result.packed;
}

async function converse(worker: Worker, job: Job, body: Body): Promise<Exclude<News, "more">> {
  const { port1: port, port2 } = new MessageChannel();
  const failure = new AbortController();
  const fail = (error: Error): void => failure.abort(error);
  worker.on("error", fail).postMessage({ job, port: port2 } satisfies Assignment, [port2]);
  try {
    for await (const [news] of on(port, "message", { signal: failure.signal }) as AsyncIterable<[News]>) {
      if (news !== "more") return news;
      const next = await body.next();
      port.postMessage(next.done ? null : next.value);
    }
    throw new Error("the reading thread ended with no answer");
  } catch (error) {
    throw failure.signal.reason ?? error;
  } finally {
    worker.off("error", fail);
    port.close();
  }
}

function hire(crew: Crew): Worker {
  const rested = crew.idle.pop();
  clearTimeout(rested?.retirement);
  return rested?.worker ?? startThread();
}

function startThread(): Worker {
  // Imported by name, `new Worker(path)` would be taken by Next's bundler for a module of its own to build.
  const threads = process.getBuiltinModule("node:worker_threads");
  const entry = join(/* turbopackIgnore: true */ getRuntime().root, "dist", "board", "reader.js");
  const worker = new threads.Worker(entry, {
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MIB, maxYoungGenerationSizeMb: YOUNG_MIB },
  });
  worker.unref();
  return worker;
}

/** A thread is kept for a while: starting one and warming it up takes longer than most jobs. */
function rest(crew: Crew, worker: Worker): void {
  const retire = (): void => {
    crew.idle = crew.idle.filter((rested) => rested.worker !== worker);
    void worker.terminate();
  };
  crew.idle.push({ worker, retirement: setTimeout(retire, IDLE_MS).unref() });
}
