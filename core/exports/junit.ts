import { sentenceOf } from "../identity/describe";
import { rawTextOf } from "./raw-text";
import { someOf } from "../schema/suite";
import { escapeXml, XML_DECLARATION } from "../base/xml";
import { DISMISSALS } from "../schema/vocabulary";
import {
  type ExportedFinding,
  type ExportedRun,
  type ExportSource,
  nameOfRun,
  type SkippedRun,
  whyIncomplete,
} from "./source";

interface Case {
  classname: string;
  name: string;
  file?: string;
  /** Absent for a pass. */
  result?: { tag: "failure" | "error" | "skipped"; message: string; text?: string };
}

function attributes(values: Record<string, string | number | undefined>): string {
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  return given.map(([name, value]) => ` ${name}="${escapeXml(String(value))}"`).join("");
}

function suiteXml(name: string, cases: Case[]): string {
  const count = (tag: string): number => cases.filter(({ result }) => result?.tag === tag).length;
  const counts = { tests: cases.length, failures: count("failure"), errors: count("error"), skipped: count("skipped") };
  const lines = cases.map(({ result, ...names }) => {
    if (!result) return `    <testcase${attributes(names)}/>\n`;
    const { tag, message, text = "" } = result;
    return `    <testcase${attributes(names)}><${tag}${attributes({ message })}>${escapeXml(text)}</${tag}></testcase>\n`;
  });
  return `  <testsuite${attributes({ name, ...counts })}>\n${lines.join("")}  </testsuite>\n`;
}

/** Only a complete run passes. One whose only test its own fault aborted is skipped, as that finding speaks for it. */
function runCase(run: ExportedRun): Case {
  const tag = run.accountedFor ? "skipped" : "error";
  const result = run.reasons.length > 0 ? ({ tag, message: `Incomplete. ${whyIncomplete(run)}` } as const) : undefined;
  return { classname: "raceboard.runs", name: `${nameOfRun(run)} ran to its end`, result };
}

function skippedCase(run: SkippedRun): Case {
  const result = { tag: "skipped", message: run.why } as const;
  return { classname: "raceboard.runs", name: `${nameOfRun(run)} ran to its end`, result };
}

const NO_RUNS: Case = {
  classname: "raceboard.runs",
  name: "something ran",
  result: { tag: "error", message: "There is no run, so nothing was checked." },
};

function resultOf({ status, gates, suppression, review, report, url, tests }: ExportedFinding): Case["result"] {
  if (status === "fixed" && !gates) return undefined;
  if (gates) {
    const text = [tests.map((test) => `In the test ${test}`).join("\n"), rawTextOf(report), url];
    return { tag: "failure", message: sentenceOf(report), text: text.filter(Boolean).join("\n\n") };
  }
  if (status === "retired") return { tag: "skipped", message: "Only retired targets or GPUs have seen it" };
  if (suppression !== null) return { tag: "skipped", message: `Suppressed: ${suppression}` };
  return {
    tag: "skipped",
    message: DISMISSALS.includes(review) ? `Dismissed: ${review}` : "Known on the default branch",
  };
}

function findingCase(finding: ExportedFinding): Case {
  const { id, title, kind, location, fingerprint, tests } = finding;
  const seenIn = tests.length > 0 ? `, seen in ${someOf(tests)}` : "";
  const place = location ? ` at ${location.file}:${location.line}` : "";
  // CI servers keep one of the cases that share a name.
  const name = `${title}${place}${seenIn} (${id === null ? fingerprint.slice(0, 8) : `#${id}`})`;
  return { classname: `raceboard.${kind}`, name, file: location?.file, result: resultOf(finding) };
}

function earlierCase({ id, title, location, url }: NonNullable<ExportSource["earlier"]>[number]): Case {
  const result = { tag: "failure", message: "An earlier run of this commit saw it.", text: url ?? "" } as const;
  return { classname: "raceboard.earlier", name: `${title} (#${id})`, file: location?.file, result };
}

function lostCase(message: string): Case {
  return { classname: "raceboard.upload", name: "the result reached the board", result: { tag: "error", message } };
}

export async function* writeJunit({
  runs,
  skipped = [],
  earlier = [],
  lost,
  findings,
}: ExportSource): AsyncGenerator<string> {
  yield `${XML_DECLARATION}\n<testsuites name="Raceboard">\n`;
  yield suiteXml("Runs", [...(runs.length > 0 ? runs.map(runCase) : [NO_RUNS]), ...skipped.map(skippedCase)]);
  if (lost) yield suiteXml("Upload", [lostCase(lost)]);
  if (earlier.length > 0) yield suiteXml("Earlier runs", earlier.map(earlierCase));
  // A suite states its counts first, so each batch is a suite.
  let number = 0;
  for await (const batch of findings) {
    if (batch.length > 0) yield suiteXml(++number === 1 ? "Findings" : `Findings ${number}`, batch.map(findingCase));
  }
  yield "</testsuites>\n";
}
