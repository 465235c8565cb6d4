import { describe, expect, test } from "vitest";
import { exportRules, importRules } from "@/core/suppressions/formats";
import { suppressorOf } from "@/core/suppressions/matcher";
import { readNative, writeNative } from "@/core/suppressions/native";
import { logOf, race as raceOf, read, recording } from "./logs";

const tag =
  (name: string) =>
  (...content: (string | number)[]) =>
    `<${name}>${content.join("")}</${name}>`;
const [what, where, func, module, frame, host] = ["what", "where", "func", "module", "frame", "hostStack"].map(tag);
const record = (kind: string, ...parts: string[]) => tag("record")(tag("kind")(kind), ...parts);
const fileOf = (...records: string[]) => tag("ComputeSanitizerOutput")(...records.map((each) => `\n${each}`));
const calls = (...names: string[]) => names.map((name) => frame(func(name))).join("");
const DRIVER = frame(module(".*/libcuda.so.*"));
const COPY = DRIVER + calls("libcudart_static_.*", "libcudart_static.*");
const end = (name: string, direction: string, at = ".*") => tag(name)(tag("direction")(direction), where(func(at)));
const race = (first: string, ...others: string[]) =>
  what(end("source", first), ...others.map((direction) => end("destination", direction)));

const KINDS = { "initcheck-read": "Initcheck", "initcheck-copy": "InitcheckApiError", "memcheck-api": "Api" };

const CASES: [log: string, body: string, fits: boolean][] = [
  ["initcheck-read", where(func("sum")), true],
  ["initcheck-read", where(func("su")), false],
  ["initcheck-read", where(func("(add|sum)")), true],
  ["initcheck-read", where(func("(add|max).*")), false],
  ["initcheck-read", where(func("main")), false],
  ["initcheck-read", what(tag("size")(4)) + where(tag("path")(".*/faults.cu")), true],
  ["initcheck-read", what(tag("size")(2)) + where(func("sum")), false],
  ["initcheck-read", what(tag("text")(".*__shared__.*")), true],
  ["initcheck-read", tag("who")(tag("threadIdx")(tag("x")(0))), true],
  ["initcheck-read", tag("who")(tag("threadIdx")(tag("x")(9))) + where(func("sum")), false],
  ["initcheck-read", where(func("sum")) + tag("deviceStack")(calls(".*")), false],
  ["initcheck-copy", what(tag("accessSize")(8)) + host(COPY, calls("cudaMemcpy", "main")), true],
  ["initcheck-copy", what(tag("accessSize")(16)) + host(COPY, calls("cudaMemcpy", "main")), false],
  ["initcheck-copy", host(COPY, calls("cudaMemcpy", ".*thrust::.*(equal|mismatch).*")), false],
  ["initcheck-copy", host(COPY, calls("cudaMemcpy", "cudaCopyHelper")), false],
  ["initcheck-copy", host(COPY, frame(func("cudaMemcpy"), module(".*fau(lts|)"))), true],
  ["initcheck-copy", host(COPY, frame(func("cudaMemcpy"), module(".*device_reduce.*"))), false],
  ["initcheck-copy", host(COPY, calls("cudaMemcpy"), frame(module(".*device_sort.*"))), false],
  ["memcheck-api", what(tag("api")("cudaFree"), tag("result")(1)), true],
  ["memcheck-api", what(tag("error")("cudaErrorInvalid(Value|Pitch)"), tag("message")("invalid .*")), true],
  ["memcheck-api", what(tag("api")("cudaFree"), tag("result")(2)), false],
  ["memcheck-api", host(DRIVER, calls("cudaFree", "main")), true],
  ["memcheck-api", what(tag("text")("Program hit cudaErrorNotReady.*")), false],
  ["memcheck-api", host(DRIVER, calls("cudaMalloc")), false],
  ["racecheck-analysis", race("Write", "Read"), true],
  ["racecheck-analysis", race("Write", "Write"), false],
  ["racecheck-analysis", race("Write", "Read", "Read"), false],
  ["racecheck-analysis", what(end("source", "Write", "other")), false],
  ["racecheck-hazards", race("Write", "Read"), false],
  ["racecheck-helpers", what(end("source", "Write", "store"), end("destination", "Read", "load")), true],
];

describe.each(["xml", "log"])("on a report's %s", (form) => {
  test.each(CASES)("in %s, a record of %s fits: %s", async (log, body, fits) => {
    const { rules } = importRules(fileOf(record(KINDS[log] ?? "Analysis", body)));
    const [bug] = (await read(recording(`${log}.${form}`))).bugs;
    expect(rules).toHaveLength(1);
    expect(suppressorOf(rules, { ...bug, snippets: [] }) !== undefined).toBe(fits);
  });
});

test("a race is compared with all of its ends, though each pair is a finding", async () => {
  const { bugs } = await read(logOf(raceOf(10, 20, 30)));
  const suppressed = (...reads: string[]) => {
    const { rules } = importRules(fileOf(record("Analysis", race("Write", ...reads))));
    return bugs.filter((bug) => suppressorOf(rules, { ...bug, snippets: [] })).length;
  };
  expect([suppressed("Read"), suppressed("Read", "Read")]).toEqual([0, 2]);
});

test("each record is one rule, and comes back from every format as it went in", () => {
  const { rules } = importRules(
    fileOf(...CASES.map(([log, body]) => record(KINDS[log] ?? "Analysis", body)).toSpliced(-2, 1)),
  );
  expect(rules).toHaveLength(CASES.length - 1);
  const { text, notes } = exportRules("compute-sanitizer", readNative(writeNative(rules)), []);
  expect([importRules(text).rules, notes]).toEqual([rules, []]);
  expect(text).toContain("<frame><func>.*thrust::.*(equal|mismatch).*</func></frame>");
});

test("a record that is no rule of its own is named with its line", () => {
  const kept = record("Initcheck", where(func("sum")));
  const { rules, notes } = importRules(
    fileOf(
      kept,
      record("Precise"),
      record("Initcheck", where(func(""))),
      record("Initcheck", where(func("(a)\\1"))),
      record("Initcheck", where(tag("function")("sum"))),
      record("Initcheck", what(tag("size")("4|8"))),
      "<recrod/>",
      record("Api", host(calls(".*"))),
      kept,
    ),
  );
  expect(rules).toHaveLength(2);
  expect(notes).toEqual(
    [
      /^Line 3 is left out: .*Precise/,
      /^Line 4 is left out: its <func> is empty/,
      /^Line 5 is left out: .*not a regular expression/,
      /^Line 6 is left out: <function> in <where>/,
      /^Line 7 is left out: .*not a number/,
      /^Line 8 is left out/,
      /^Line 9 .*fits every report/,
      /^Line 2 is repeated by line 10/,
    ].map((note) => expect.stringMatching(note)),
  );
});

test("an expression that would hang a backtracking matcher comes to an end", async () => {
  const { rules } = importRules(fileOf(record("Initcheck", where(func("(a+)+b")))));
  const [bug] = (await read(recording("initcheck-read.log").replaceAll("sum", "a".repeat(900)))).bugs;
  expect(suppressorOf(rules, { ...bug, snippets: [] })).toBeUndefined();
});
