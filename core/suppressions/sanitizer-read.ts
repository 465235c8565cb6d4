// compute-sanitizer's --suppressions records as rules. A record can name a whole stack, and a rule one frame.
import { SaxesParser } from "saxes";
import { isLibraryFrame } from "../identity/frames";
import type { Kind } from "../kinds";
import { DEEPEST_XML } from "../limits";
import { type Element, readElement } from "../readers/compute-sanitizer/xml-tree";
import { RuleFileError, type Selector } from "./rule";
import { RECORD_KINDS } from "./sanitizer-write";
import type { Candidate } from "./translation";

const ROOT = "ComputeSanitizerOutput";

/** Checks the document, and gives each record's line and the latest comment before it. */
function placesOfRecords(xml: string): Pick<Candidate, "line" | "comment">[] {
  const parser = new SaxesParser();
  const places: Pick<Candidate, "line" | "comment">[] = [];
  let comment = "";
  let depth = 0;
  parser.on("error", ({ message }) => {
    throw new RuleFileError(parser.line, message.replace(/^\d+:\d+: /, ""));
  });
  parser.on("doctype", () => {
    throw new RuleFileError(parser.line, "a DTD is not read, nor are its entities");
  });
  parser.on("comment", (text) => {
    if (depth === 1) comment = text;
  });
  parser.on("opentag", ({ name }) => {
    if (depth === 0 && name !== ROOT) throw new RuleFileError(parser.line, `expected <${ROOT}>, not <${name}>`);
    if (depth === DEEPEST_XML) throw new RuleFileError(parser.line, `elements are nested more than ${depth} deep`);
    if (depth++ === 1 && name === "record") places.push({ line: parser.line, comment });
  });
  parser.on("closetag", () => void depth--);
  parser.write(xml).close();
  return places;
}

/** Null for an expression that no glob can say. A bare dot is taken for a dot, as in `libcuda.so`. */
function globOf(regex: string): string | null {
  const glob = regex
    .replace(/^\^|\$$|\((?:<|\[\.\])\.\*\)\?$/g, "")
    .replace(/\.\*|\.\+|\\\.|\[\.\]/g, (piece) => (piece === ".*" ? "\0" : piece === ".+" ? "\x01\0" : "."));
  return /[\\^$*+?()[\]{}|]/.test(glob) ? null : glob.replaceAll("\0", "*").replaceAll("\x01", "?");
}

type Names = Partial<Record<"function" | "file" | "library", string>>;

/** What a frame asks for, still as expressions. The tool compares paths by their last part. */
function namesOf(frame: Element): Names {
  const last = (name: string): string | undefined => frame.value(name)?.split("/").at(-1);
  const names = { function: frame.value("func"), file: last("path"), library: last("module") };
  return Object.fromEntries(Object.entries(names).filter(([, regex]) => regex && regex !== ".*"));
}

function namedFrames(element: Element): Element[] {
  const isFrame = element.name === "where" || element.name === "frame";
  if (!isFrame) return element.children.flatMap(namedFrames);
  return Object.keys(namesOf(element)).length > 0 ? [element] : [];
}

/** The driver and the C library are in every stack, so a rule on one of their frames would fit every report. */
function isEverywhere(frame: Element): boolean {
  const { function: name = null, library: module } = namesOf(frame);
  const file = frame.value("path") ?? null;
  const common = /^lib(?:cuda|cudart|c|pthread)\b/.test(module ?? "") || /^cu(?:da)?[A-Z]/.test(name ?? "");
  const isToolkit = !/^(?:cub|thrust)::|\/(?:cub|thrust)\//.test(`${name}${file}`);
  return frame.name === "frame" && (common || (isToolkit && isLibraryFrame({ function: name, file, line: null })));
}

function selectorOf(record: Element, kind: Kind): { selector: Selector; wider?: string } | { leftOut: string } {
  const frames = namedFrames(record);
  const call = record.value("what", "api");
  const frame = frames.find((each) => !isEverywhere(each));
  const names: Names = frame ? namesOf(frame) : call ? { function: call } : {};
  const result = record.value("what", "result");
  const details = (record.child("what")?.children ?? []).filter(
    ({ name }) => !/^(?:result|source|destination)$/.test(name),
  );
  if (!frame && !call && result === undefined && frames.length + details.length > 0) {
    return { leftOut: "it names nothing that would keep a rule from fitting every report of its kind" };
  }
  const globs = Object.entries(names).map(([name, regex]) => [name, globOf(regex), regex] as const);
  const complex = globs.find(([, glob]) => glob === null);
  if (complex) return { leftOut: `no glob says the same as "${complex[2]}"` };
  return {
    selector: {
      kind: [kind],
      ...Object.fromEntries(globs.map(([name, glob]) => [name, glob])),
      ...(result !== undefined && { code: Number(result) }),
    },
    wider: frames.length + details.length > 1 ? "a rule names one frame, and no size, address or text" : undefined,
  };
}

export function readSanitizer(xml: string): Candidate[] {
  const places = placesOfRecords(xml);
  const records = readElement(xml).all("record");
  return records.map((record, i) => {
    const place = places[i] ?? { line: 1, comment: "" };
    const name = record.value("kind");
    if (name === undefined) throw new RuleFileError(place.line, "a <record> needs a <kind>");
    const kind = Object.entries(RECORD_KINDS).find(([, each]) => each === name)?.[0] as Kind | undefined;
    return {
      ...place,
      ...(kind ? selectorOf(record, kind) : { leftOut: `compute-sanitizer does not suppress ${name} records` }),
    };
  });
}
