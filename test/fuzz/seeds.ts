// What each target's inputs start from, and the words that are put into them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { readLog } from "@/core/readers/read-log";
import { exportRules } from "@/core/suppressions/formats";
import type { Rule } from "@/core/schema/rule";
import { RULE_FORMATS } from "@/core/schema/vocabulary";
import type { TargetName } from "./targets";

export interface Seeds {
  files: string[];
  words: string[];
}

/** Longer fixtures only repeat themselves. Each keeps its start and its summary. */
const LONGEST_SEED = 4000;

function logs(isWanted: (text: string) => boolean) {
  const folders = ["recordings", "field-logs", "open-logs", "guest-logs"].map((name) => join("test/fixtures", name));
  const paths = folders.flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));
  const texts = paths
    .filter((path) => /\.(log|xml)$/.test(path))
    .sort()
    .map((path) => readFileSync(path, "utf8"));
  return texts.filter(isWanted).map((text) => {
    if (text.length <= LONGEST_SEED) return text;
    return [text.slice(0, text.lastIndexOf("\n", LONGEST_SEED)), ...text.split("\n").slice(-4)].join("\n");
  });
}

const isXml = (text: string) => /<record>|<ComputeSanitizerOutput/.test(text);
const isTsan = (text: string) => /(?:Thread|Concurrency)Sanitizer/.test(text);
const isGuest = (text: string) => !isXml(text) && !isTsan(text) && !/^========= /m.test(text);

async function recordsOf(log: string) {
  const { sites } = await readLog([Buffer.from(log)]);
  const records = [
    { type: "start", version: 1, program: "solver", origin: "rank 0" },
    { type: "setting", name: "kernels", value: "sample" },
    ...sites.map(({ report }) => ({ type: "report", report: { ...report, tool: "cusan" } })),
    { type: "note", text: "2 streams were tracked" },
    ...(sites.length > 1 ? [{ type: "gap", code: "context-lost", message: "The context was lost." }] : []),
    { type: "end", crashed: false, counters: { launches: 12, droppedKernelRecords: 0 } },
  ];
  return records.map((record) => `${JSON.stringify(record)}\n`).join("");
}

const RULES: Rule[] = [
  { kind: ["host-race"], function: "pool::*", reason: "Benign" },
  { kind: ["api-error"], code: 209, function: "cudaFuncGetAttributes", reason: "Probing", expires: "2999-01-31" },
  { kind: ["shared-race", "uninitialized-read"], file: "third_party/*.cuh", reason: "Upstream" },
  { library: "libmpi", reason: "Start-up" },
  { tsan: "race_top:^pool*::take$", reason: "Imported" },
  {
    record: "<record><kind>Api</kind><hostStack><frame><func>(a|b).*</func></frame></hostStack></record>",
    reason: "Imported",
  },
];

const PUNCTUATION = [
  ..."()[]<>{}:;,.'\"&#*+-=/\\ \t\r\n\0\u00a0\u2028\ufeffé𝔁",
  "::",
  "\r\n",
  "\x1b[1m",
  "\x1b]",
  "^[",
];
const NUMBERS = ["0", "-1", "0x", "0x0", "1e308", "2147483648", "9".repeat(30), `0x${"f".repeat(40)}`, "1,024"];
const SYMBOLS = [
  "_Z",
  "_ZN3cub5BlockIiEC1Ev",
  "_ZZ4mainENKUliE_clEi",
  "C1",
  "D0",
  "S_",
  "Li0E",
  "L1a0",
  "operator",
  "operator<<",
  " const",
  "cub::",
  "__proto__",
  "constructor",
];
const FRAMES = [" in ", "+0x10", " [0x10]", ":12", " at ", " by ", "/usr/include/"];
const PREFIXES = ["[1,0]<stdout>:", "1: ", "[rank1]: ", "12:00:01.5 ", "> ", "(w pid=7) ", "app-1  | "];
const COMMON = [...PUNCTUATION, ...NUMBERS, ...SYMBOLS, ...FRAMES, ...PREFIXES];

const WORDS: Record<TargetName, string[]> = {
  text: [
    "========= ",
    "========= \n",
    "Warning: ",
    "CUDA API Error: ",
    "Malloc/Free Error encountered : ",
    " (f : 0x1)",
  ],
  xml: [
    "<record>",
    "</record>",
    "<frame>",
    "<a>",
    "<![CDATA[",
    "]]>",
    "<!--",
    "&amp;",
    "&#0;",
    "<!ENTITY a 'b'>",
    "<source/>",
  ],
  tsan: [
    "==================\n",
    "#0 ",
    "stream",
    " by stream 1 (kernel f):",
    "Hint: The kernel is taken to touch",
    "FATAL: ThreadSanitizer: ",
  ],
  guests: [
    "==1==ERROR: AddressSanitizer: ",
    "Direct leak of 1 byte(s) in 1",
    ": runtime error: ",
    "block: [0,0,0], thread: [0,0,0] Assertion `",
    "CUDA Exception: Warp ",
    "CSAN detected a possible data race",
    "SUMMARY: ",
    "#0 ",
    "<<<(",
    "[ RUN      ] ",
    '{"log":"',
  ],
  records: [
    "null",
    "[]",
    "{}",
    "true",
    '""',
    "1.5",
    '"\\ud800"',
    '"\\u0000"',
    '"constructor"',
    '"__proto__"',
    '"report"',
  ],
  suppressions: [
    "&a ",
    "*a",
    "- ",
    "? ",
    "!!set ",
    "|",
    "---\n",
    "race:",
    "<!DOCTYPE a>",
    "<frame>",
    "<!-- a -->",
    ".*",
    "$",
  ],
};

const FILES: Record<TargetName, () => string[] | Promise<string[]>> = {
  text: () => logs((text) => !isXml(text) && !isTsan(text) && !isGuest(text)),
  xml: () => logs(isXml),
  tsan: () => logs(isTsan),
  guests: () => logs(isGuest),
  records: () => Promise.all(logs((text) => isTsan(text) || text.length < 1000).map(recordsOf)),
  suppressions: () => RULE_FORMATS.map((format) => exportRules(format, RULES, []).text),
};

/** Reads the fixtures from the working directory, which must be the checkout. */
export async function seedsOf(name: TargetName): Promise<Seeds> {
  return { files: await FILES[name](), words: [...WORDS[name], ...COMMON] };
}
