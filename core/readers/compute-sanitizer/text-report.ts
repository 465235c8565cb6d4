import type { Access, Report, Stack } from "../../schema/report";
import { toCount, toDim3, toDirection, toHex } from "../common/values";
import { meaningOf, splitSeverity, startReport, unknownMeaning } from "./headlines";
import { readDeviceFrame, readHostFrame } from "./text-frames";

const RACE_END = /(?:Race reported between|^and) (\w+) access at /;
const HAZARD_END = /^(\w+) Thread \(([\d, ]+)\)(?: \(block rank \d+\))? at /;
const THREAD = /^by thread \(([\d, ]+)\)(?: in block \(([\d, ]+)\))?/;
const NEAREST = /^and is (?:([\d,]+) bytes? )?(before|inside|after) the nearest allocation at (\w+) of size ([\d,]+)/;
const FRAME = /^(?:at |Device Frame:|Host Frame:)/;

/** A host frame's module, or its Rust source, may stand on a line of its own below it. */
function joinHostFrames(lines: string[]): string[] {
  const joined: string[] = [];
  let inHostFrame = false;
  for (const line of lines) {
    if (inHostFrame && line.startsWith("in ")) {
      joined.push(`${joined.pop()} ${line}`);
    } else {
      joined.push(line);
      inHostFrame = line.startsWith("Host Frame:");
    }
  }
  return joined;
}

/** Builds a report up from its lines, in the order that the tool prints them. */
class Builder {
  private device?: Stack;
  private host?: Stack;
  /** What the headline says of every end of a race. */
  private common?: Pick<Access, "address" | "block">;

  constructor(readonly report: Report) {}

  read(line: string): void {
    if (line.startsWith("Host Frame:")) {
      (this.host ?? this.startHostStack("")).frames.push(readHostFrame(line.slice("Host Frame:".length).trim()));
    } else if (line.startsWith("Device Frame:")) {
      (this.device ?? this.startDeviceStack()).frames.push(readDeviceFrame(line.slice("Device Frame:".length).trim()));
    } else if (line.startsWith("at ")) {
      this.startDeviceStack().frames.push(readDeviceFrame(line.slice("at ".length)));
    } else if (line.startsWith("Saved host backtrace")) {
      this.startHostStack(line.slice(line.lastIndexOf(" at ") + " at ".length));
    } else if (!this.readRaceEnd(line)) {
      this.readDetail(line);
    }
  }

  readRaceEnd(line: string): boolean {
    const end = RACE_END.exec(line) ?? HAZARD_END.exec(line);
    if (!end) return false;
    const { message, accesses } = this.report;
    const { address, block } = (this.common ??= {
      address: toHex(/__shared__ (0x[0-9a-f]+)/.exec(message)?.[1]),
      block: toDim3(/in block \(([\d, ]+)\)/.exec(message)?.[1]),
    });
    accesses.push({ direction: toDirection(end[1]), space: "shared", address, thread: toDim3(end[2]), block });
    const frame = line.slice(end.index + end[0].length).replace(/ \[[\d,]+ hazards?\]$/, "");
    this.startDeviceStack().frames.push(readDeviceFrame(frame));
    return true;
  }

  private readDetail(line: string): void {
    const thread = THREAD.exec(line);
    if (thread) Object.assign(this.access(), { thread: toDim3(thread[1]), block: toDim3(thread[2]) });

    const address = /^(?:Address|Access (?:to|at)) (0x[0-9a-f]+)/i.exec(line);
    if (address && this.report.accesses[0]) this.report.accesses[0].address = toHex(address[1]);

    const nearest = NEAREST.exec(line);
    if (!nearest) return;
    const [, distance, relation, start, size] = nearest;
    this.report.allocation = {
      address: toHex(start),
      size: toCount(size),
      relation: relation as "before" | "inside" | "after",
      distance: toCount(distance),
    };
  }

  private access(): Access {
    return (this.report.accesses[0] ??= { direction: "unknown" });
  }

  private startDeviceStack(): Stack {
    this.device = deviceStack(Math.max(0, this.report.accesses.length - 1));
    this.report.stacks.push(this.device);
    return this.device;
  }

  private startHostStack(moment: string): Stack {
    this.host = hostStack(moment, this.host === undefined);
    this.report.stacks.push(this.host);
    return this.host;
  }
}

export function deviceStack(access: number): Stack {
  return { role: "device", access, label: "Device", frames: [] };
}

/** `moment` is when the tool saved it. Only the first is the access's own; later ones are the allocation and free. */
export function hostStack(moment: string, isFirst: boolean): Stack {
  const label = moment && moment !== "error" ? `Host, at ${moment.replace(/ time$/, "").slice(0, 80)}` : "Host";
  return { role: isFirst ? "host" : /alloc/i.test(moment) ? "allocation" : "context", label, frames: [] };
}

/** Reads one report from its lines, given without the marker or indentation. */
export function readTextReport([headline = "", ...rest]: string[], raw: string): Report {
  const { severity, message } = splitSeverity(headline);
  const body = joinHostFrames(rest);
  const prose = body.filter((line) => !FRAME.test(line)).join("\n");
  const builder = new Builder(
    startReport(meaningOf(message, prose) ?? unknownMeaning(message), severity, message, raw),
  );
  builder.readRaceEnd(message);
  for (const line of body) builder.read(line);
  return builder.report;
}
