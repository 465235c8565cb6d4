import type { Access, Dim3, Frame, Report, Stack } from "../../schema/report";
import { toCount, toDim3, toDirection, toHex, toLine } from "../common/values";
import { meaningOf, splitSeverity, startReport, unknownMeaning, type Meaning } from "./headlines";
import { deviceStack, hostStack } from "./text-report";
import type { Element } from "@/core/base/xml-tree";

function frameOf(element: Element): Frame {
  return {
    function: element.value("func") ?? null,
    file: element.value("path") ?? null,
    line: toLine(element.value("line")),
    pc: toHex(element.value("pc")),
    module: element.value("module"),
  };
}

function dim3Of(element: Element | undefined): Dim3 | undefined {
  return element && toDim3(["x", "y", "z"].map((axis) => element.value(axis)).join());
}

/** The stack of an element that has a `where`, and perhaps the callers above it. */
function deviceStacksOf(owner: Element, access: number): Stack[] {
  const frames = [...owner.all("where"), ...(owner.child("deviceStack")?.all("frame") ?? [])].map(frameOf);
  return frames.length > 0 ? [{ ...deviceStack(access), frames }] : [];
}

function raceEndsOf(what: Element): Element[] {
  return what.children.filter(({ name }) => /^(?:source|destination|thread[01])$/.test(name));
}

function raceAccessesOf(ends: Element[], what: Element): Access[] {
  const address = toHex(what.value("common", "address"));
  const block = dim3Of(what.child("common", "blockIdx"));
  return ends.map((end) => ({
    direction: toDirection(end.value("direction") ?? end.value("access")),
    space: "shared",
    address,
    thread: dim3Of(end.child("threadIdx")),
    block,
  }));
}

function meaningOfRecord(record: Element, message: string): Meaning {
  const prose = record.child("what")?.children.map(({ text }) => text);
  const meaning = meaningOf(message, `${prose?.join("\n")}\nis ${record.value("what", "error")}`);
  if (meaning) return meaning;
  if (record.value("what", "exception") === undefined) return unknownMeaning(message);
  return { ...unknownMeaning(message), kind: "hardware-exception" };
}

function messageOf(record: Element): string {
  const text = record.value("what", "text") ?? record.value("what", "exception") ?? record.value("kind");
  // The text output has a barrier's fault in its headline.
  const fault = text === "Barrier error" ? record.value("what", "type") : undefined;
  return fault ? `Barrier error detected. ${fault}` : (text ?? "Report without its first line");
}

/** Reads one `<record>`. */
export function readXmlReport(record: Element, raw: string): Report {
  const { message } = splitSeverity(messageOf(record));
  const { severity } = splitSeverity(`${record.value("level") ?? "Error"}:`);
  const report = startReport(meaningOfRecord(record, message), severity, message, raw);
  const [access] = report.accesses;

  const what = record.child("what") ?? record;
  const ends = raceEndsOf(what);
  report.accesses = raceAccessesOf(ends, what);
  if (ends.length === 0 && (access || record.child("who"))) {
    report.accesses.push({
      direction: "unknown",
      ...access,
      address: toHex(what.value("address")),
      thread: dim3Of(record.child("who", "threadIdx")),
      block: dim3Of(record.child("who", "blockIdx")),
    });
  }
  if (report.allocation) {
    const allocation = what.child("allocation") ?? what;
    report.allocation.address ??= toHex(allocation.value("address"));
    report.allocation.size ??= toCount(allocation.value("size"));
  }
  report.stacks = [
    ...(ends.length > 0 ? ends : [record]).flatMap(deviceStacksOf),
    ...record.children
      .filter(({ name }) => /^host\w*Stack$/.test(name))
      .map((stack, i) => ({
        ...hostStack(stack.value("saveLocation") ?? "", i === 0),
        frames: stack.all("frame").map(frameOf),
      })),
  ];
  return report;
}
