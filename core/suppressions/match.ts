import { rememberingFor } from "../base/remember";
import { libraryOf } from "../identity/frames";
import { readElement } from "../base/xml-tree";
import type { Frame, Report, Snippet, Stack } from "../schema/report";
import { fileName, nameParts } from "../base/symbols";
import { matchesEnd, matchesGlob } from "./glob";
import { fitsRecord } from "./record-match";
import type { Selector } from "../schema/rule";
import { frameFieldsOf } from "../schema/rule-scope";
import { fitsEntry } from "./tsan-match";

/** What one run saw of one finding. */
export interface Subject {
  sites: readonly { report: Report }[];
  /** They tell where in the checkout a frame's file is. */
  snippets: readonly Pick<Snippet, "file" | "path">[];
}

/** Libraries that a rule may name. The others that frames are sorted into, such as CUDA, are in nearly every stack. */
const NAMED_LIBRARIES: readonly string[] = ["CUB", "Thrust", "MPI"];

export const qualifiedName = rememberingFor((frame: Frame) => nameParts(frame.function ?? "").join("::"));

/** All of a run's findings share one list of snippets. */
const pathsOf = rememberingFor(
  (snippets: Subject["snippets"]) => new Map(snippets.map(({ file, path }) => [file, path])),
);

export const pathInCheckout = (file: string, { snippets }: Subject): string | undefined => pathsOf(snippets).get(file);

export const recordOf = rememberingFor(({ record }: Selector) => (record === undefined ? null : readElement(record)));

function fitsFunction(pattern: string, frame: Frame): boolean {
  if (frame.function === null) return false;
  if (matchesEnd(pattern, qualifiedName(frame), "::")) return true;
  // Only a pattern that speaks of arguments sees them, or `*Matrix*` would fit each function that takes one.
  return /[(<]/.test(pattern) && matchesEnd(pattern, frame.function, "::");
}

function fitsFile(pattern: string, { file }: Frame, subject: Subject): boolean {
  if (file === null) return false;
  // The folders above the checkout differ between machines, and `src/*` does not mean /usr/src/project.
  const inCheckout = pattern.startsWith("/") ? undefined : pathInCheckout(file, subject);
  return matchesEnd(pattern.replace(/^\.\//, "").replace(/\/$/, "/*"), (inCheckout ?? file).replaceAll("\\", "/"), "/");
}

export function namedLibrary(pattern: string): string | undefined {
  return NAMED_LIBRARIES.find((name) => name.toLowerCase() === pattern.toLowerCase());
}

function fitsLibrary(pattern: string, frame: Frame): boolean {
  if (libraryOf(frame) === namedLibrary(pattern)) return true;
  if (frame.module === undefined) return false;
  const binary = fileName(frame.module);
  return matchesEnd(pattern, frame.module, "/") || matchesGlob(`${pattern}.*`, binary);
}

export function fitsFrame(selector: Selector, frame: Frame, subject: Subject): boolean {
  return (
    (selector.function === undefined || fitsFunction(selector.function, frame)) &&
    (selector.file === undefined || fitsFile(selector.file, frame, subject)) &&
    (selector.library === undefined || fitsLibrary(selector.library, frame))
  );
}

/** Where memory came from, or who started a thread, counts only in a report that has no other stack. */
export function judgedStacks({ stacks }: Report): Stack[] {
  const accesses = stacks.filter(({ role }) => role === "device" || role === "host");
  return accesses.length > 0 ? accesses : stacks;
}

export function fitsReport(selector: Selector, report: Report, subject: Subject): boolean {
  if (selector.tsan !== undefined) return fitsEntry(selector.tsan, report);
  if (selector.record !== undefined) return fitsRecord(recordOf(selector)!, report);
  if (selector.kind && !selector.kind.includes(report.kind)) return false;
  if (selector.code !== undefined && selector.code !== report.api?.code) return false;
  if (frameFieldsOf(selector).length === 0) return true;
  // A text log leaves the failed call out of its stack.
  const call: Frame[] = report.api?.call ? [{ function: report.api.call, file: null, line: null }] : [];
  const frames = [...call, ...judgedStacks(report).flatMap((stack) => stack.frames)];
  return frames.some((frame) => fitsFrame(selector, frame, subject));
}

/** A rule has to fit every site: the same bug, reached in a way that the rule does not name, still counts. */
export function covers(selector: Selector, subject: Subject): boolean {
  return subject.sites.length > 0 && subject.sites.every(({ report }) => fitsReport(selector, report, subject));
}
