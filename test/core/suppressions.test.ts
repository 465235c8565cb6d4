import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { exportRules, importRules } from "@/core/suppressions/formats";
import { matchesGlob } from "@/core/suppressions/glob";
import { covers, suppressorOf } from "@/core/suppressions/match";
import { readNative, writeNative } from "@/core/suppressions/native";
import { today } from "@/core/suppressions/rule";
import { suggestSelector } from "@/core/suppressions/suggest";
import { describeWith } from "../support/needs";
import { fixture, LABELLED, logOf, overrun, read, recording } from "./logs";

const subjectsOf = async (log: string, snippets = []) => (await read(log)).bugs.map((bug) => ({ ...bug, snippets }));
const rule = (fields: object) => ({ reason: "Known", ...fields });

describe("globs", () => {
  test("agree with a regular expression", () => {
    const textOf = (units: string) => fc.string({ unit: fc.constantFrom(...units), maxLength: 8 });
    const agrees = (pattern: string, text: string) =>
      matchesGlob(pattern, text) === new RegExp(`^${pattern.replaceAll("*", ".*").replaceAll("?", ".")}$`).test(text);
    fc.assert(fc.property(textOf("ab*?"), textOf("ab*"), agrees), { seed: 1, numRuns: 3000 });
  });

  test("come to an end on what would hang a backtracking matcher", () => {
    expect(matchesGlob(`${"*a".repeat(200)}b`, "a".repeat(20_000))).toBe(false);
  });
});

describe("a rule", () => {
  test.each([
    ["memcheck-overrun.log", { function: "put" }, true],
    ["memcheck-overrun.log", { function: "overrun" }, true],
    ["memcheck-overrun-mangled.log", { function: "overrun" }, true],
    ["memcheck-overrun.xml", { function: "overrun", file: "faults.cu" }, true],
    ["memcheck-overrun.log", { function: "over" }, false],
    ["memcheck-elsewhere.log", { function: "overrun" }, false],
    ["memcheck-overrun.log", { function: "*int*" }, false],
    ["memcheck-overrun.log", { function: "put(int *, *)" }, true],
    ["memcheck-overrun.log", { function: "put", kind: ["leak"] }, false],
    ["memcheck-overrun.log", { function: "put", file: "other.cu" }, false],
    ["memcheck-overrun.log", { file: "aults.cu" }, false],
    ["memcheck-cub-overrun.log", { library: "cub" }, true],
    ["memcheck-overrun.xml", { library: "CUB" }, false],
    ["memcheck-overrun.xml", { library: "libcuda" }, true],
    ["memcheck-overrun.xml", { library: "libcu" }, false],
    ["memcheck-api.log", { function: "cudaFree", code: 1 }, true],
    ["memcheck-api.log", { function: "cudaFree", code: 2 }, false],
  ])("on %s, %j matches: %s", async (log, selector, expected) => {
    expect(covers(selector, (await subjectsOf(recording(log)))[0])).toBe(expected);
  });

  test("names folders of the checkout, not those above it", async () => {
    const file = "/usr/src/app/kernels/a.cu";
    const [subject] = await subjectsOf(logOf(overrun({ file })), [{ file, path: "kernels/a.cu" }]);
    const patterns = ["kernels/", "./kernels/*.cu", "/usr/src/*", "src/*"];
    expect(patterns.map((pattern) => covers({ file: pattern }, subject))).toEqual([true, true, true, false]);
  });

  test("does not cover a finding that is also reached in a way that it does not name", async () => {
    const [subject] = await subjectsOf(logOf(overrun({ launch: 30 }), overrun({ pc: 0x100 })));
    expect(subject.sites).toHaveLength(2);
    expect(covers({ function: "main" }, subject)).toBe(false);
  });

  test("holds through its last day", async () => {
    const [subject] = await subjectsOf(logOf(overrun()));
    expect(suppressorOf([rule({ function: "step", expires: today() })], subject)).toBeDefined();
    expect(suppressorOf([rule({ function: "step", expires: "2020-01-01" })], subject)).toBeUndefined();
  });

  test("that is suggested for a report matches it, in every fixture", async () => {
    for (const { name } of LABELLED) {
      for (const { report } of (await read(fixture(name))).bugs) {
        expect(covers(suggestSelector(report), { sites: [{ report }], snippets: [] }), name).toBe(true);
      }
    }
  });
});

describe("Raceboard's file", () => {
  test("reads back what was written", () => {
    const rules = [
      rule({ kind: ["leak"], function: "*::alloc", expires: "2030-01-31" }),
      { kind: ["api-error", "leak"], file: "# a: b", code: 0, reason: "Two\nlines" },
    ];
    expect(readNative(writeNative(rules))).toEqual(rules);
  });

  test.each([
    ["  - function: a\n", /^line 3: reason: say why/],
    ["  - reason: r\n    functoin: a\n", /^line 4: .*functoin/],
    ["  - reason: r\n    kind: leek\n", /^line 4: kind: .*"leak"/],
    ["  - reason: r\n    file: a\n    expires: 2030-02-30\n", /^line 5: expires: use a date/],
    ["  - reason: r\n    function: *alloc\n", /^line 4: put quotes/],
    ['  - reason: r\n    function: "**"\n', /^line 3: .*suppress everything/],
    ["  - reason: r\n    file: a\n    file: b\n", /^line 5: .*unique/],
  ])("refuses %j with its line", (body, message) => {
    expect(() => readNative(`version: 1\nrules:\n${body}`)).toThrow(message);
  });

  test("of a later version is refused, not half read", () => {
    expect(() => readNative("version: 2\nrules: []")).toThrow(/^line 1: .*version: 1/);
  });
});

describe("compute-sanitizer's file", () => {
  test.each(["initcheck-read", "initcheck-copy", "memcheck-api", "racecheck-analysis"])(
    "as the tool saved it for %s gives rules that match that run and no overrun",
    async (name) => {
      const { rules } = importRules(recording(`${name}.xml`));
      for (const subject of await subjectsOf(recording(`${name}.log`)))
        expect(suppressorOf(rules, subject)).toBeDefined();
      expect(suppressorOf(rules, (await subjectsOf(recording("memcheck-overrun.xml")))[0])).toBeUndefined();
    },
  );

  test("is imported with word of what is lost", () => {
    const { rules, notes } = importRules(`<ComputeSanitizerOutput>
      <!-- NCCL probes its kernels -->
      <record><kind>Api</kind><what><result>209</result></what><hostStack>
        <frame><module>.*/libcuda.so.1</module></frame><frame><func>ncclInit.*</func></frame></hostStack></record>
      <record><kind>Precise</kind></record>
      <record><kind>Initcheck</kind><where><func>a|b</func></where></record>
      <record><kind>Initcheck</kind><what><size>4</size></what></record>
    </ComputeSanitizerOutput>`);
    expect(rules).toEqual([
      { kind: ["api-error"], function: "ncclInit*", code: 209, reason: "NCCL probes its kernels" },
    ]);
    expect(notes.map((note) => /^Line \d+ \w+ \w+/.exec(note)[0])).toEqual([
      "Line 3 becomes a",
      "Line 5 is left",
      "Line 6 is left",
      "Line 7 is left",
    ]);
  });

  test("that is broken is refused with its line", () => {
    expect(() => importRules("<ComputeSanitizerOutput>\n<record>\n</recrod>")).toThrow(/^line 3: /);
    expect(() => importRules("\n<testsuites/>")).toThrow(/^line 2: expected <ComputeSanitizerOutput>/);
  });

  test("is written for the kinds that the tool can suppress, and says why not for the others", () => {
    const kept = { kind: ["uninitialized-read"], function: "sum*", reason: "Padding <is> never used" };
    const others = [
      { kind: ["leak"] },
      { kind: ["api-error"], expires: "2020-01-01" },
      { kind: ["api-error"], file: "a.cu" },
    ];
    const { text, notes } = exportRules(
      "compute-sanitizer",
      [kept, ...others.map(rule), rule({ kind: ["leak"], file: "-->" })],
      [],
    );
    expect(text).toContain("<record><kind>Initcheck</kind><where><func>sum.*</func></where></record>");
    expect(notes.join("\n")).toMatch(/can suppress only.*\n.*expired on 2020-01-01.*\n.*frames of a matching report/);
    expect(importRules(text).rules).toEqual([kept]);
  });

  test("names a host frame only with its binary, or every frame without a symbol would fit", async () => {
    const rules = [rule({ kind: ["uninitialized-copy"], function: "main" })];
    const { text } = exportRules("compute-sanitizer", rules, await subjectsOf(recording("initcheck-copy.log")));
    const named = new Set(text.match(/<frame><func>.*?<\/frame>/g));
    expect([...named]).toEqual([
      "<frame><func>main(&lt;.*)?</func><path>faults[.]cu</path><module>faults</module></frame>",
    ]);
  });
});

describe("TSan's file", () => {
  test("is imported with its comments as reasons", () => {
    const { rules, notes } = importRules(
      "# Benign\n# counter\nrace:^tick$\r\nrace:third_party/\n\ndeadlock:libmpi.so\nrace_top:x\n",
    );
    expect(rules).toEqual([
      { kind: ["host-race"], function: "tick", reason: "Benign counter" },
      { kind: ["host-race"], file: "*third_party/*", reason: "Benign counter" },
      { kind: ["lock-order"], library: "*libmpi.so*", reason: "Imported from a TSan suppression file" },
    ]);
    expect(notes).toEqual([expect.stringMatching(/^Line 7 is left out: race_top/)]);
    expect(() => importRules("race:a\nrase:b")).toThrow(/^line 2: expected TYPE:PATTERN/);
  });

  test("leaves out what it would have to widen, and keeps a reason from becoming a line", () => {
    const rules = [rule({ function: "a", file: "b.cc" }), { kind: ["lock-order"], file: "x.cc", reason: "a\nrace:*" }];
    const { text, notes } = exportRules("tsan", rules, []);
    expect(text.split("\n").filter((line) => /^\w/.test(line))).toEqual(["deadlock:^x.cc$", "deadlock:/x.cc$"]);
    expect(notes).toEqual([expect.stringContaining("both a function and a file")]);
  });
});

describeWith(["g++"], "the real TSan", () => {
  test("is silenced by an exported rule, and by no other", () => {
    const folder = mkdtempSync(join(tmpdir(), "raceboard-tsan-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    // TSan can miss two accesses that come at once. A relaxed flag keeps them apart, and orders nothing.
    const source = `#include <pthread.h>
      long ticks, ticked;
      namespace stats { void* tick(void*) { ++ticks; __atomic_store_n(&ticked, 1, __ATOMIC_RELAXED); return nullptr; } }
      int main() {
        pthread_t t;
        pthread_create(&t, nullptr, stats::tick, nullptr);
        while (!__atomic_load_n(&ticked, __ATOMIC_RELAXED)) {}
        stats::tick(nullptr);
        pthread_join(t, nullptr);
      }`;
    writeFileSync(join(folder, "ticks.cpp"), source);
    execFileSync("g++", ["-g", "-fsanitize=thread", "ticks.cpp"], { cwd: folder });
    const warns = (selector: object) => {
      writeFileSync(join(folder, "tsan.supp"), exportRules("tsan", [rule(selector)], []).text);
      const env = { ...process.env, TSAN_OPTIONS: "suppressions=tsan.supp" };
      return spawnSync("./a.out", { cwd: folder, env, encoding: "utf8" }).stderr.includes("data race");
    };
    const selectors = [
      { function: "tick" },
      { function: "stats::*" },
      { file: "ticks.cpp" },
      { function: "tic" },
      { file: "s.cpp" },
    ];
    expect(selectors.map(warns)).toEqual([false, false, false, true, true]);
  });
});
