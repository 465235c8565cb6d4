import { appendFileSync, closeSync, openSync } from "node:fs";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { drained } from "../terminal";
import type { Progress } from "./progress";

/** A copy that stops here reads as a log cut short, never as a clean one. */
export const MAX_COPY_BYTES = 256 * 1024 * 1024;
/** How long to wait for the end of a pipe that some process outside the tree still holds open. */
const END_PATIENCE_MS = 2000;

/** Passes one of a program's streams on as it comes, and keeps a copy in a file. */
export class Relay {
  private readonly closed: Promise<unknown>;
  private readonly copy: number;
  private room = MAX_COPY_BYTES;
  private finishing = false;

  constructor(
    private readonly from: Readable,
    copy: string,
    /** Absent, there is only the copy. */
    shown?: { to: NodeJS.WriteStream; progress: Progress },
  ) {
    this.copy = openSync(copy, "w");
    this.closed = new Promise((resolve) => from.once("close", resolve));
    from.on("data", (chunk: Buffer) => {
      shown?.progress.beforeOutput(chunk);
      this.keep(chunk);
      if (!shown || shown.to.write(chunk) || this.finishing) return;
      from.pause();
      void drained(shown.to).then(() => from.resume());
    });
  }

  /** Takes what is left in the pipe, once the program has ended, however slowly our own reader reads. */
  async finish(): Promise<void> {
    this.finishing = true;
    this.from.resume();
    await Promise.race([this.closed, sleep(END_PATIENCE_MS, undefined, { ref: false })]);
    this.from.destroy();
    this.room = 0;
    closeSync(this.copy);
  }

  private keep(chunk: Buffer): void {
    if (this.room <= 0) return;
    this.room -= chunk.length;
    try {
      appendFileSync(this.copy, chunk);
    } catch {
      // A full disk ends the copy, not the run.
      this.room = 0;
    }
  }
}
