import type { Writable } from "node:stream";

/**
 * The agent's standard input, for several runs of one program: each gets all of it, where a shared pipe would leave
 * the second with none. It is read only as fast as the programs take it, so an input that never ends does no harm.
 */
export class RepeatedInput {
  private readonly seen: Buffer[] = [];

  constructor() {
    process.stdin.pause().on("data", (chunk: Buffer) => this.seen.push(chunk));
  }

  feed(input: Writable): void {
    // The program may end without reading it all.
    input.on("error", () => undefined);
    for (const chunk of this.seen) input.write(chunk);
    process.stdin.pipe(input);
  }

  close(): void {
    process.stdin.destroy();
  }
}
