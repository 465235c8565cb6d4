import { Duplex } from "node:stream";
import { MessageChannel, type Worker } from "node:worker_threads";

/** Stands where node-postgres expects a TCP socket, so the database needs no port that others could reach. */
export class WorkerSocket extends Duplex {
  readonly #channel = new MessageChannel();

  /** @param worker The database's thread, or why there is none. */
  constructor(private readonly worker: Worker | Error) {
    super();
  }

  connect(): void {
    if (this.worker instanceof Error) return void this.destroy(this.worker);
    const { port1, port2 } = this.#channel;
    port1.on("message", (bytes: Uint8Array) => this.push(bytes));
    // If the thread has ended instead, its owner destroys this with the cause.
    port1.on("close", () => this.writableEnded && this.destroy());
    this.worker.postMessage(port2, [port2]);
    process.nextTick(() => this.emit("connect"));
  }

  setNoDelay(): void {}
  ref(): void {}
  unref(): void {}
  override _read(): void {}

  /** PGlite cannot wait for the rest of a message. node-postgres writes whole ones, and a query's all at once. */
  override _writev(writes: { chunk: Buffer }[], done: () => void): void {
    this.#channel.port1.postMessage(Buffer.concat(writes.map(({ chunk }) => chunk)));
    done();
  }

  override _final(done: () => void): void {
    this.#channel.port1.close();
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#channel.port1.close();
    done(error);
  }
}
