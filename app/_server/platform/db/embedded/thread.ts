import { once } from "node:events";
import { statfs } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { log } from "../../telemetry/log";
import { outageOf } from "../outage";
import type { WorkerNews, WorkerRequest } from "./worker";
import { WorkerSocket } from "./worker-socket";

const ROOM_CHECK_MS = 1000;
/** Replaying the write-ahead log ends with a checkpoint, which may begin a new segment. */
const ROOM_BYTES = 16 * 2 ** 20;
/** A quota does not show in the free space, and each start in vain costs seconds. */
const FAILED_START_PAUSE_MS = 15_000;

/** The embedded database's thread. One that ends for a full disk is started again when there is room. */
export class DatabaseThread {
  private worker!: Worker;
  private ended!: Promise<Error>;
  /** Why the last thread ended, until another is ready. */
  private downFor: Error | null = null;
  private socket?: WorkerSocket;
  private readonly closing = new AbortController();

  constructor(
    private readonly root: string,
    private readonly data: string,
  ) {}

  /** Resolves once it takes connections, or with the cause if it ends first. */
  start(): Promise<Error | null> {
    const worker = new Worker(join(this.root, "dist", "board", "worker.js"), {
      workerData: join(this.data, "postgres"),
    });
    this.worker = worker;
    this.ended = failureOf(worker).then((cause) => {
      this.downFor = new Error(`the embedded database in ${this.data} failed: ${cause}`);
      this.socket?.destroy(this.downFor);
      return this.downFor;
    });
    const ready = new Promise<null>((resolve) => worker.on("message", (news) => news === "ready" && resolve(null)));
    return Promise.race([ready.then(() => (this.downFor = null)), this.ended]);
  }

  /** Resolves, with the cause, once it has ended for good. */
  async keepRunning(): Promise<Error> {
    for (let pauseMs = 0; ;) {
      const failure = await this.ended;
      if (this.closing.signal.aborted || outageOf(failure) !== "disk-full") return failure;
      log.error(`${failure.message}. It opens again once there is room`);
      await this.waitForRoom(pauseMs).catch(() => {});
      if (this.closing.signal.aborted) return failure;
      pauseMs = (await this.start()) ? FAILED_START_PAUSE_MS : 0;
    }
  }

  connect(): WorkerSocket {
    this.socket = new WorkerSocket(this.downFor ?? this.worker);
    return this.socket;
  }

  async close(): Promise<void> {
    this.closing.abort();
    this.worker.postMessage("close" satisfies WorkerRequest);
    await this.ended;
  }

  private async waitForRoom(pauseMs: number): Promise<void> {
    for (let waitMs = pauseMs + ROOM_CHECK_MS; ; waitMs = ROOM_CHECK_MS) {
      await sleep(waitMs, undefined, { signal: this.closing.signal });
      const { bavail, bsize } = await statfs(this.data);
      if (bavail * bsize >= ROOM_BYTES) return;
    }
  }
}

/** Settles, with the cause, once the thread has ended. */
async function failureOf(worker: Worker): Promise<string> {
  let cause = "its thread ended";
  worker.on("message", (news: WorkerNews) => news !== "ready" && (cause = news.failure));
  await once(worker, "exit").catch((error: Error) => (cause = error.message));
  return cause;
}
