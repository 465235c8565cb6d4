/** A failed `assert` in a kernel, as the CUDA and HIP runtimes print it: one line for each thread. */
import type { Report, Site } from "@/core/schema/report";
import { baseName } from "@/core/base/symbols";
import { clip } from "@/core/base/words";
import type { GuestFormat } from "./guest-format";
import { startOfPath, toDim3, toLine } from "../common/values";

const WORDS = /block: \[([\d,]{5,40})\], thread: \[([\d,]{5,40})\] Assertion|Device-side assertion/;
const LINE_NUMBER = /:(\d{1,10}): /g;

/** The last `:12: ` before the words. A logger may have put its own place before the assert's. */
function lineNumberIn(line: string): RegExpExecArray | undefined {
  const end = line.search(WORDS);
  return end < 0 ? undefined : [...line.slice(0, end).matchAll(LINE_NUMBER)].at(-1);
}

function start(line: string): number {
  const number = lineNumberIn(line);
  return number ? startOfPath(line, number.index) : -1;
}

function read([line = ""]: string[], raw: string): Report {
  const [words, number] = [WORDS.exec(line), lineNumberIn(line)];
  const file = line.slice(0, number?.index ?? 0);
  const name = line.slice(file.length + (number?.[0].length ?? 0), words?.index).replace(/: $/, "");
  const rest = line.slice((words?.index ?? 0) + (words?.[0].length ?? 0));
  const condition = rest.replace(/^ ?`|[`'] failed\.$/g, "").trim();
  // Triton and NVRTC have no file to name.
  const isKnown = (text: string): boolean => !/^(?:<?unknown>?|)$/.test(text);
  const frame = { function: isKnown(name) ? name : null, file: isKnown(file) ? file : null, line: toLine(number?.[1]) };
  return {
    tool: "assert",
    kind: "device-assert",
    detail: clip(condition, 300) || undefined,
    severity: "error",
    message: `Assertion${rest}`,
    accesses: [{ direction: "unknown", block: toDim3(words?.[1]), thread: toDim3(words?.[2]) }],
    stacks: [{ role: "device", access: 0, label: "Device", frames: [frame] }],
    raw,
  };
}

export const deviceAssert: GuestFormat = {
  tool: "assert",
  cue: /ssertion\b/,
  start,
  isWhole: (line) => line === "" || line.endsWith(" failed."),
  varying: /block: \[[\d,]{5,40}\], thread: \[[\d,]{5,40}\]/,
  read,
};

const namesIn = ({ report }: Site): string[] =>
  report.stacks.flatMap(({ frames }) => frames.flatMap((frame) => (frame.function ? baseName(frame.function) : [])));

/**
 * compute-sanitizer and cuda-gdb report the same assert as an exception with no line and no condition, and later calls
 * fail. Those become the assert's consequences. An exception that may be another assert's stays a site.
 */
export function withAssertsAsCauses(sites: Site[]): Site[] {
  const asserts = sites.filter(({ report }) => report.kind === "device-assert");
  if (asserts.length === 0) return sites;
  const echoes = sites.filter(({ report }) => report.kind !== "device-assert" && /assert/i.test(report.detail ?? ""));
  const exceptions = echoes.filter(({ report }) => report.kind === "hardware-exception");
  const byName = new Map(asserts.flatMap((site) => namesIn(site).map((name) => [name, site])));
  const causes = new Map<Site, Site | undefined>();
  for (const site of exceptions) causes.set(site, byName.get(namesIn(site).find((name) => byName.has(name)) ?? ""));
  // An assert in an inlined function is in no stack, so what is left pairs off if it can in only one way.
  const matched = new Set(causes.values());
  const [left, spare] = [exceptions.filter((site) => !causes.get(site)), asserts.filter((site) => !matched.has(site))];
  if (left.length === 1) causes.set(left[0]!, spare[0]);
  for (const site of echoes) if (site.report.kind === "api-error") causes.set(site, asserts[0]);

  for (const [{ report, count, consequences }, cause] of causes) {
    if (cause) cause.consequences = [...cause.consequences, { report, count }, ...consequences];
  }
  return sites.filter((site) => !causes.get(site));
}
