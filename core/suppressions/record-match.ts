// Matches a record as compute-sanitizer does. docs/reference/formats.md says how that is.
import { rememberingFor } from "../base/remember";
import { readTextReport } from "../readers/compute-sanitizer/text-report";
import { textOf } from "../readers/compute-sanitizer/text-lines";
import { readXmlReport } from "../readers/compute-sanitizer/xml-report";
import { type Element, readElement } from "../base/xml-tree";
import { framesOf } from "../identity/frames";
import type { Frame, Report } from "../schema/report";
import { baseName, fileName } from "../base/symbols";
import { AXES, expressionOf, kindOfRecord, patternIn, type RecordKind } from "../schema/rule-record";

/** The driver's and the runtime's frames, and a kernel's stub, with which every host stack begins. */
const RUNTIME_FUNCTION = /^(?:\.\*)?(?:libcudart_static|(?:__)?cu(?:da)?[A-Z]|__cudart|(?:__wrapper)?__device_stub)/;
const RUNTIME_MODULE = /^(?:\.\*)?libcuda(?:rt)?\b/;
const LAUNCHES = ["LaunchKernel", "LaunchKernelExC", "LaunchCooperativeKernel", "GraphLaunch"]
  .map((name) => `cuda${name}`)
  .concat("__cudaLaunchKernel", "__cudaLaunchKernel_helper");
const COPIES = ["", "2D", "3D", "Peer", "FromSymbol", "ToSymbol"].flatMap((how) => [
  `cudaMemcpy${how}`,
  `cudaMemcpy${how}Async`,
]);
const START_UP = /^(?:\.\*)?(?:_start$|__libc_|libc\b)/;

/** A value that is not known fits any pattern. */
function fits(field: Element | undefined, ...values: (string | null | undefined)[]): boolean {
  if (!field || values[0] === undefined || values[0] === null) return true;
  const pattern = patternIn(field);
  if (values.includes(pattern)) return true;
  return /[^\w :<>,=-]/.test(pattern) && values.some((value) => expressionOf(pattern)?.matches(value ?? ""));
}

const equals = (field: Element | undefined, value: number | string | undefined): boolean =>
  !field || Number(field.text) === Number(value);

const isXml = ({ raw }: Report): boolean => raw.trimStart().startsWith("<");

/** Text has a function's arguments, and on the device its namespaces. The tool compares it without them. */
function namesOf({ function: name }: Frame, onDevice: boolean): (string | null)[] {
  if (name === null) return [null];
  if (onDevice) return [name.includes("(") || name.startsWith("_Z") ? baseName(name) : name];
  let depth = 0;
  const end = name.lastIndexOf(")");
  for (let at = end; at > 0; at--) {
    depth += name[at] === ")" ? 1 : name[at] === "(" ? -1 : 0;
    if (depth === 0) return [name, name.slice(0, at) + name.slice(end + 1)];
  }
  return [name];
}

function fitsFrame(wanted: Element, frame: Frame | undefined, onDevice: boolean): boolean {
  return (
    frame !== undefined &&
    fits(wanted.child("func"), ...namesOf(frame, onDevice)) &&
    fits(wanted.child("path"), frame.file && fileName(frame.file)) &&
    fits(wanted.child("module"), frame.module && fileName(frame.module))
  );
}

const asks = (frame: Element, field: string, words: RegExp): boolean =>
  frame.all(field).some((one) => words.test(patternIn(one)));

const isRuntimes = (frame: Element): boolean =>
  asks(frame, "func", RUNTIME_FUNCTION) || asks(frame, "module", RUNTIME_MODULE);

/** The names that the runtime's function can have had. The text of a copy or a launch does not say which. */
function callsBehind({ kind, api }: Report): string[] {
  if (kind === "api-error") return api?.call ? [api.call, ...(api.call.includes("Launch") ? LAUNCHES : [])] : [];
  return kind === "uninitialized-copy" ? COPIES : LAUNCHES;
}

/** Whether this may be one of the frames that the text leaves out above its first, as far as the text shows. */
function mayBeHidden(wanted: Element[], at: number, report: Report): boolean {
  const frame = wanted[at]!;
  if (frame.children.every((field) => patternIn(field) === ".*")) return true;
  if (!isRuntimes(frame)) return false;
  const name = frame.child("func");
  const isDrivers = at === 0 && asks(frame, "module", RUNTIME_MODULE);
  // A stub is one kernel's, which only the frames below it can confirm.
  const isStub = asks(frame, "func", /__device_stub/) && at < wanted.length - 1;
  const isCall = callsBehind(report).some((call) => fits(name, call, call.replace(/^cuda/, "cu")));
  if (name && !isDrivers && !isStub && !isCall && !asks(frame, "func", /cudart/)) return false;
  // The runtime is linked into the binary that calls it.
  const [module, binary] = [frame.child("module"), framesOf(report, "host")[0]?.module];
  return !module || asks(frame, "module", RUNTIME_MODULE) || (!!binary && fits(module, fileName(binary)));
}

/** Stacks are compared from the top. Newer releases leave the runtime's frames and the C library's out of their text. */
function fitsHostStack(wanted: Element[], report: Report): boolean {
  const frames = framesOf(report, "host");
  const [top] = frames;
  const isWhole = /^libcuda\.so|^nvcuda/.test(fileName(top?.module ?? "")) || isXml(report);
  const fitsAt = (frame: Element, at: number): boolean =>
    at < frames.length
      ? fitsFrame(frame, frames[at], false)
      : !isWhole && at > 0 && (asks(frame, "func", START_UP) || asks(frame, "module", START_UP));
  for (let hidden = 0; hidden <= wanted.length; hidden++) {
    if (wanted.slice(hidden).every(fitsAt)) return true;
    if (isWhole || !mayBeHidden(wanted, hidden, report)) break;
  }
  return false;
}

/** A finding holds one pair of a race's ends, and the tool compares them all. */
const withAllEnds = rememberingFor((report: Report): Report => {
  const { raw } = report;
  if (raw === "") return report;
  return isXml(report) ? readXmlReport(readElement(raw), raw) : readTextReport(raw.split("\n").map(textOf), raw);
});

function fitsRace(what: Element | undefined, pair: Report): boolean {
  // Hazards, as --racecheck-report hazard prints them, cannot be suppressed.
  if (!/Race (?:reported|condition)/.test(pair.message)) return false;
  const report = withAllEnds(pair);
  const others = what?.all("destination") ?? [];
  if (others.length > 0 && others.length !== report.accesses.length - 1) return false;
  return [what?.child("source"), ...others].every((end, access) => {
    const direction = report.accesses[access]?.direction.replace(/^./, (first) => first.toUpperCase());
    const where = end?.child("where");
    return (
      fits(end?.child("direction"), direction) &&
      (!where || fitsFrame(where, framesOf(report, "device", access)[0], true))
    );
  });
}

const TEXTS: Partial<Record<RecordKind, string>> = {
  "uninitialized-copy": "Host API uninitialized memory access",
  "shared-race": "Race condition",
};

function fitsWhat(what: Element | undefined, report: Report, kind: RecordKind): boolean {
  const { message, raw, api } = report;
  const field = (name: string): Element | undefined => what?.child(name);
  const copied = (): string | undefined => (/ of size ([\d,]+)/.exec(message) ?? /<accessSize>(\d+)/.exec(raw))?.[1];
  return (
    equals(field("size"), report.accesses[0]?.size) &&
    equals(field("result"), api?.code) &&
    (!field("accessSize") || equals(field("accessSize"), copied()?.replaceAll(",", ""))) &&
    // The tool was seen to pass over the text of an uninitialized read.
    (kind === "uninitialized-read" || fits(field("text"), TEXTS[kind] ?? message)) &&
    fits(field("api"), api?.call ?? "") &&
    fits(field("error"), report.detail ?? "") &&
    fits(field("message"), /due to "([^"]*)"/.exec(message)?.[1] ?? "")
  );
}

function fitsWho(who: Element | undefined, { accesses: [access] }: Report): boolean {
  return AXES.every(
    (axis, i) =>
      equals(who?.child("threadIdx", axis), access?.thread?.[i]) &&
      equals(who?.child("blockIdx", axis), access?.block?.[i]),
  );
}

export function fitsRecord(record: Element, report: Report): boolean {
  const kind = kindOfRecord(record);
  if (!kind || report.kind !== kind || report.tool === "cusan") return false;
  const [what, where, host] = [record.child("what"), record.child("where"), record.child("hostStack")];
  const [top, ...callers] = framesOf(report, "device");
  return (
    fits(record.child("level"), report.severity === "error" ? "Error" : "Warning") &&
    fitsWho(record.child("who"), report) &&
    fitsWhat(what, report, kind) &&
    (!where || fitsFrame(where, top, true)) &&
    (record.child("deviceStack")?.all("frame") ?? []).every((frame, at) => fitsFrame(frame, callers[at], true)) &&
    fits(host?.child("saveLocation"), kind === "uninitialized-read" ? "kernel launch time" : "error") &&
    fitsHostStack(host?.all("frame") ?? [], report) &&
    (kind === "shared-race" ? fitsRace(what, report) : !what?.child("source") && !what?.child("destination"))
  );
}

/** Texts of which each stands in some frame of every report that the record fits, unless a frame lacks its name. */
export function literalsOfRecord(element: Element): string[] {
  if (element.name !== "frame" && element.name !== "where") return element.children.flatMap(literalsOfRecord);
  const name = element.value("func");
  if (!name || isRuntimes(element) || START_UP.test(name) || /[|?()[\]\\{]/.test(name)) return [];
  return name.split(/.?\*|[.+^$ ]/);
}
