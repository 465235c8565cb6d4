// What is fuzzed: each reader, and all that is done with its result before it reaches a board.
import assert from "node:assert/strict";
import { decodeRecords } from "@/agent/run/cusan/records";
import { detectionOf } from "@/agent/run/runners/cusan";
import { sentenceOf } from "@/core/identity/describe";
import { groupSites } from "@/core/identity/bugs";
import { siteIdOf, siteKeyOf } from "@/core/identity/site";
import { readLog } from "@/core/readers/read-log";
import { runSchema } from "@/core/schema/upload";
import { exportRules, importRules } from "@/core/suppressions/formats";
import { RuleFileError } from "@/core/schema/rule";
import { shortenSymbol } from "@/core/base/symbols";
import { verdictOf } from "@/core/runs/verdict";
import { RULE_FORMATS } from "@/core/schema/vocabulary";

const RUN = {
  target: "fuzz",
  tool: null,
  source: "import",
  startedAt: "2030-01-31T12:00:00Z",
  machine: {},
  snippets: [],
};

/** Sends a reading as an agent would, describes it as a board would, and gives what must not depend on the chunks. */
function upload(found) {
  const run = runSchema.parse(JSON.parse(JSON.stringify({ ...RUN, ...found })));
  for (const { report, title } of groupSites(run.sites)) {
    assert.ok(title && sentenceOf(report));
    siteIdOf(report);
    for (const frame of report.stacks.flatMap(({ frames }) => frames)) shortenSymbol(frame.function ?? "");
  }
  const sites = run.sites.map(({ report, count }) => `${siteKeyOf(report)} × ${count}`).sort();
  return { ...verdictOf(run), codes: run.reasons.map(({ code }) => code).sort(), sites };
}

/** With `everyReport`, no repeat is passed over. */
async function log(chunks: Uint8Array[], everyReport: boolean) {
  return upload(await readLog(chunks, everyReport ? { onReport: () => {} } : {}));
}

async function records(chunks: Uint8Array[]) {
  return upload(detectionOf([await decodeRecords("fuzz.jsonl", chunks)], { code: 0, signal: null }));
}

async function suppressions(chunks: Uint8Array[]) {
  try {
    const { rules } = importRules(Buffer.concat(chunks).toString());
    for (const format of RULE_FORMATS) exportRules(format, rules, []);
    return { rules };
  } catch (error) {
    if (!(error instanceof RuleFileError)) throw error;
    return { refusal: error.message };
  }
}

export const TARGETS = { text: log, xml: log, tsan: log, guests: log, records, suppressions };

export type TargetName = keyof typeof TARGETS;
export type Target = (chunks: Uint8Array[], everyReport: boolean) => Promise<object>;
