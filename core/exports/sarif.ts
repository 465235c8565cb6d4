import type * as Sarif from "sarif";
import { sentenceOf } from "../identity/describe";
import { digest } from "../identity/digest";
import { hasLine, locationFrame, stacksOf } from "../identity/frames";
import { KIND_NAMES, KINDS } from "../schema/kinds";
import type { Frame } from "../schema/report";
import { indexSnippets } from "../identity/snippets";
import { shortenSymbol } from "../base/symbols";
import { DISMISSALS, isOpen } from "../schema/vocabulary";
import { type ExportedFinding, type ExportSource, jsonItems, nameOfRun, whyIncomplete } from "./source";

const SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json";
const NO_LINE = " The tool gave no source line for it.";

/** SARIF reads `[text](target)` in a message as a link, and `{0}` as an argument. */
const messageOf = (text: string): Sarif.Message => ({
  text: text.replace(/[\\[\]]/g, "\\$&").replace(/[{}]/g, "$&$&"),
});

function physicalLocation(file: string, line: number): Sarif.PhysicalLocation {
  const path = file.replaceAll("\\", "/").replace(/\p{Surrogate}/gu, "\ufffd");
  const uri = path.split("/").map(encodeURIComponent).join("/");
  const isAbsolute = /^(?:\/|[a-z]:\/)/i.test(path);
  return {
    artifactLocation: isAbsolute ? { uri: `file:///${uri.replace(/^\/+/, "")}` } : { uri, uriBaseId: "%SRCROOT%" },
    region: { startLine: Math.max(1, line) },
  };
}

/** GitHub refuses a whole file for one result with no place. With no line, the program stands in for its source. */
function placeOf({ location, report, targets }: ExportedFinding): Sarif.PhysicalLocation {
  if (location?.file) return physicalLocation(location.file, location.line);
  const module = stacksOf(report)[0]?.frames[0]?.module?.split(/[\\/]/).at(-1);
  return physicalLocation([module, ...targets].find(Boolean) ?? "unknown", 1);
}

function frameLocation(frame: Frame, { snippets }: ExportedFinding): Sarif.Location {
  const path = snippets.find(({ file }) => file === frame.file)?.path;
  return {
    physicalLocation: hasLine(frame) ? physicalLocation(path ?? frame.file, frame.line) : undefined,
    message: messageOf(frame.function ? shortenSymbol(frame.function) : (frame.module ?? "unknown function")),
  };
}

/** The same for one bug from upload to upload: by its line's text where that is known, since lines move. */
function identityOf({ fingerprint, report, snippets, location }: ExportedFinding): string {
  const { file = null, line = null } = locationFrame(report) ?? {};
  const snippet = indexSnippets(snippets)(file, line);
  return digest([fingerprint, snippet?.lines[(line ?? 0) - snippet.firstLine]?.trim() ?? location?.line]);
}

function suppressionsOf({ suppression, review, reason }: ExportedFinding): Sarif.Suppression[] {
  const dismissal = DISMISSALS.includes(review) ? [review, reason].filter(Boolean).join(": ") : null;
  return [...new Set([suppression, dismissal])].flatMap((justification) =>
    justification ? { kind: "external", status: "accepted", justification } : [],
  );
}

function resultOf(finding: ExportedFinding): Sarif.Result {
  const { id, url, title, kind, location, status, review, count, tools, targets, report } = finding;
  const otherEnd = report.accesses.length > 1 ? locationFrame(report, 1) : null;
  const stacks = report.stacks.map(({ label, frames }) => ({
    message: messageOf(label),
    frames: frames.map((frame) => ({ location: frameLocation(frame, finding), module: frame.module })),
  }));
  return {
    ruleId: kind,
    ruleIndex: KIND_NAMES.indexOf(kind),
    ...(isOpen(status) || finding.gates
      ? { level: report.severity }
      : { kind: status === "fixed" ? "pass" : "notApplicable", level: "none" }),
    message: messageOf(`${title}. ${sentenceOf(report)}${location ? "" : NO_LINE}`),
    locations: [{ physicalLocation: placeOf(finding) }],
    relatedLocations: otherEnd ? [{ ...frameLocation(otherEnd, finding), message: messageOf("The other access") }] : [],
    // The schema wants no two alike.
    stacks: [...new Map(stacks.map((stack) => [JSON.stringify(stack), stack])).values()],
    partialFingerprints: { primaryLocationLineHash: identityOf(finding) },
    occurrenceCount: count,
    suppressions: suppressionsOf(finding),
    hostedViewerUri: url ?? undefined,
    properties: { id, status, review, tools, targets },
  };
}

export async function* writeSarif(source: ExportSource): AsyncGenerator<string> {
  const incomplete = source.runs.filter(({ reasons }) => reasons.length > 0);
  const rules = KIND_NAMES.map((id) => ({ id, shortDescription: { text: KINDS[id].label } }));
  const invocation: Sarif.Invocation = {
    executionSuccessful: source.runs.length > 0 && incomplete.length === 0,
    toolExecutionNotifications: incomplete.map((run) => ({
      level: "error",
      message: messageOf(`${nameOfRun(run)} is incomplete. ${whyIncomplete(run)}`),
    })),
  };
  const run: Sarif.Run = { tool: { driver: { name: "Raceboard", rules } }, invocations: [invocation] };
  yield `{"$schema":"${SCHEMA}","version":"2.1.0","runs":[${JSON.stringify(run).slice(0, -1)},"results":[`;
  yield* jsonItems(source, resultOf);
  yield "\n]}]}\n";
}
