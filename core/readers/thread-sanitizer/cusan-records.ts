/** Keeps CuSan's records from the other readers, which would find a part of each report in its text. */
import type { Line } from "@/core/text/prefixes";
import type { Reader, Sink } from "../common/reader";

const RECORD = /^\{"type":"(?:start","version":\d+,"(?:origin|program)":|report","report":\{)/;
const NO_LOG =
  "These are CuSan's records, which are no log and were not read. Import what the program printed to standard error, " +
  "or run it with `raceboard run --tool cusan`.";

export class RecordsReader implements Reader {
  constructor(private readonly sink: Sink) {}

  take({ text }: Line): boolean {
    const isRecord = RECORD.test(text);
    if (isRecord) this.sink.doubt("no-output", NO_LOG);
    return isRecord;
  }

  end(): void {}
}
