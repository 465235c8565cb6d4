// One <record> of compute-sanitizer's suppression file, which a rule keeps in the tool's own words.
import { RE2JS } from "re2js";
import type { Kind } from "./kinds";
import { PastLimit } from "../base/limits";
import { type Element, readElement } from "../base/xml-tree";
import { remembering } from "../base/remember";
import { fileName } from "../base/symbols";
import { clip } from "../base/words";
import { escapeXml } from "../base/xml";

/** The kinds that the tool can suppress, and its own name for each. */
export const RECORD_KINDS = {
  "api-error": "Api",
  "uninitialized-read": "Initcheck",
  "uninitialized-copy": "InitcheckApiError",
  "shared-race": "Analysis",
} as const satisfies Partial<Record<Kind, string>>;
export type RecordKind = keyof typeof RECORD_KINDS;

export const AXES = ["x", "y", "z"];
const FRAME = ["func", "path", "module"];
const ADDRESSES = ["address", "accessAddress", "errorAddress"];
const RACE_END = ["direction", "where"];
/** What each element may hold. Any other holds text. */
const CHILDREN = new Map(
  Object.entries({
    record: ["kind", "level", "who", "what", "where", "deviceStack", "hostStack"],
    what: [...ADDRESSES, "text", "size", "accessSize", "api", "error", "message", "result", "source", "destination"],
    who: ["threadIdx", "blockIdx"],
    threadIdx: AXES,
    blockIdx: AXES,
    source: RACE_END,
    destination: RACE_END,
    where: FRAME,
    frame: FRAME,
    deviceStack: ["frame"],
    hostStack: ["saveLocation", "frame"],
  }),
);
const REPEATED = ["frame", "destination"];
const NUMBERS = ["size", "accessSize", "result", ...AXES];
/** What `--xml` saves and the tool does not compare. */
const IGNORED = new Set(["count", "line", "pc"]);

const partsOf = ({ children }: Element): Element[] => children.filter(({ name }) => !IGNORED.has(name));

export function kindOfRecord(record: Element): RecordKind | undefined {
  return (Object.keys(RECORD_KINDS) as RecordKind[]).find((kind) => RECORD_KINDS[kind] === record.value("kind"));
}

/** The tool compares a path by its last part, and cuts the pattern likewise. */
export function patternIn({ name, text }: Element): string {
  return name === "path" || name === "module" ? fileName(text.trim()) : text.trim();
}

/** Its time is linear, whatever a user wrote. Null if it is no regular expression. */
export const expressionOf = remembering((pattern): RE2JS | null => {
  try {
    return RE2JS.compile(pattern);
  } catch {
    return null;
  }
});

function faultIn(element: Element): string | undefined {
  const { name, children } = element;
  const allowed = CHILDREN.get(name);
  if (allowed) {
    if (element.text.trim()) return `<${name}> holds text of its own`;
    const seen = new Set<string>();
    for (const child of partsOf(element)) {
      if (!allowed.includes(child.name)) return `<${clip(child.name, 50)}> in <${name}> is not known here`;
      if (seen.has(child.name) && !REPEATED.includes(child.name)) return `<${name}> has <${child.name}> twice`;
      seen.add(child.name);
      const fault = faultIn(child);
      if (fault) return fault;
    }
    return undefined;
  }
  const pattern = patternIn(element);
  if (children.length > 0) return `<${name}> holds elements`;
  if (pattern === "") return `its <${name}> is empty`;
  if (NUMBERS.includes(name)) return /^\d+$/.test(pattern) ? undefined : `its <${name}> is not a number`;
  return expressionOf(pattern) ? undefined : `"${clip(pattern, 200)}" is not a regular expression of those read here`;
}

/** Why a record cannot be matched as the tool would match it, if it cannot. */
export function faultOfRecord(record: Element): string | undefined {
  if (record.name !== "record") return "expected one <record>";
  const name = record.value("kind");
  if (name === undefined) return "a <record> needs a <kind>";
  return kindOfRecord(record) ? faultIn(record) : `compute-sanitizer does not suppress ${clip(name, 50)} records`;
}

export function faultOfRecordText(xml: string): string | undefined {
  try {
    // The reader forgives a cut or broken record, which would then ask for less than its author meant.
    const tags = (text: string): number => text.split("<").length + text.split("/>").length;
    const record = readElement(xml);
    return (
      faultOfRecord(record) ??
      (tags(xml) === tags(writeRecord(record)) ? undefined : "write it as `suppressions import` does")
    );
  } catch (error) {
    if (error instanceof PastLimit) return error.message;
    throw error;
  }
}

export const hasAddress = (record: Element): boolean => ADDRESSES.some((name) => record.child("what", name));

/** The same text for two records that say the same, with a frame on each line. */
export function writeRecord(element: Element, indent = ""): string {
  const { name } = element;
  const parts = partsOf(element);
  const isInline = ["frame", "where", "threadIdx", "blockIdx"].includes(name) || parts.length === 0;
  const content = isInline
    ? escapeXml(element.text.trim()) + parts.map((part) => writeRecord(part)).join("")
    : `\n${parts.map((part) => `${writeRecord(part, `${indent}  `)}\n`).join("")}${indent}`;
  return `${indent}<${name}>${content}</${name}>`;
}
