import { closeSync, openSync, readSync, statSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";

/** Reads the lines that a file has gained. */
export class Tail {
  private position = 0;
  private rest = "";
  private readonly decoder = new StringDecoder();
  private readonly buffer = Buffer.allocUnsafe(256 * 1024);

  constructor(
    private readonly file: string,
    private readonly longest: number,
  ) {}

  *lines(): Generator<string> {
    const size = sizeOf(this.file);
    if (size <= this.position) return;
    const descriptor = openSync(this.file, "r");
    try {
      for (let length = 1; length > 0 && this.position < size; this.position += length) {
        length = readSync(descriptor, this.buffer, 0, this.buffer.length, this.position);
        const lines = (this.rest + this.decoder.write(this.buffer.subarray(0, length))).split(/\r?\n/);
        this.rest = lines.pop()?.slice(-this.longest) ?? "";
        yield* lines;
      }
    } finally {
      closeSync(descriptor);
    }
  }
}

export const sizeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;
