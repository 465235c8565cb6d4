// compute-sanitizer's --suppressions file. Each record becomes one rule.
import { SaxesParser } from "saxes";
import { DEEPEST_XML } from "../base/limits";
import { type Element, readElement } from "../base/xml-tree";
import { faultOfRecord, hasAddress, writeRecord } from "../schema/rule-record";
import { RuleFileError } from "../schema/rule";
import type { Candidate } from "./translation";

const ROOT = "ComputeSanitizerOutput";

/** Checks the document, and gives each of its elements' line and the latest comment before it. */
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
    if (depth++ === 1) places.push({ line: parser.line, comment });
  });
  parser.on("closetag", () => void depth--);
  parser.write(xml).close();
  return places;
}

const leavesOf = (element: Element): Element[] =>
  element.children.length > 0 ? element.children.flatMap(leavesOf) : [element];

/** What its author may not expect of a record, though the tool reads it so too. */
function remarkOn(record: Element): string | undefined {
  const idle = record.value("kind") === "Api" ? /^(?:kind|level)$/ : /^(?:kind|level|text)$|ddress$/;
  const conditions = leavesOf(record).filter(({ name, text }) => !idle.test(name) && /[^.*\s]/.test(text));
  if (conditions.length === 0) return "fits every report of its kind";
  if (conditions.some(({ name, text }) => /^(?:path|module)$/.test(name) && text.includes("\\."))) {
    return "has a backslash in a path, which compute-sanitizer takes for a separator. Write [.] for a dot";
  }
  return hasAddress(record) ? "fits any address here, since addresses change from run to run" : undefined;
}

export function readSanitizer(xml: string): Candidate[] {
  const places = placesOfRecords(xml);
  return readElement(xml).children.map((record, i) => {
    const place = places[i] ?? { line: 1, comment: "" };
    const leftOut = faultOfRecord(record);
    if (leftOut) return { ...place, leftOut };
    return { ...place, selector: { record: writeRecord(record) }, remark: remarkOn(record) };
  });
}
