import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { exportRules, importRules } from "@/core/suppressions/formats";
import { matchesGlob } from "@/core/suppressions/glob";
import { covers } from "@/core/suppressions/match";
import { matcherOf, suppressorOf } from "@/core/suppressions/matcher";
import { extendNative, readNative, writeNative } from "@/core/suppressions/native";
import { today } from "@/core/schema/rule-scope";
import { suggestSelector } from "@/core/suppressions/suggest";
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

test("the index finds the same rules as trying each one", async () => {
  const logs = LABELLED.filter(({ name }) => !name.includes("flood"));
  const subjects = (await Promise.all(logs.map(({ name }) => subjectsOf(fixture(name))))).flat();
  const reports = subjects.map(({ report }) => report);
  const frames = reports.flatMap(({ stacks }) => stacks.flatMap(({ frames }) => frames));
  const names = frames.flatMap((frame) => [frame.function, frame.file, frame.module]).filter(Boolean);
  const part = fc
    .tuple(fc.constantFrom(...new Set(names)), fc.nat(30), fc.nat(30))
    .map(([n, a, b]) => n.slice(a, a + b + 1));
  const glob = fc.array(part, { minLength: 1, maxLength: 2 }).map((parts) => `*${parts.join("*")}*`);
  const inFrame = (tag: string) => (text: string) => ({
    record: `<record><kind>Initcheck</kind>${tag.replace("…", `<func>${text.replace(/\W+/g, ".*")}</func>`)}</record>`,
  });
  const selector = fc.oneof(
    fc.record({ function: glob, file: glob, library: glob }, { requiredKeys: [] }),
    fc.constantFrom(...reports.map(suggestSelector), { library: "CUB" }, { code: 1 }, { function: "cudaFree" }),
    part.map((text) => ({ tsan: `race:${text}` })),
    glob.map(inFrame("<where>…</where>")),
    glob.map(inFrame("<hostStack><frame/><frame>…</frame></hostStack>")),
  );
  const selectors = fc.sample(selector, { seed: 1, numRuns: 600 });
  const matcher = matcherOf(selectors, (each) => each);
  for (const subject of subjects) expect(matcher(subject)).toEqual(selectors.filter((each) => covers(each, subject)));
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
    ["  - reason: r\n    tsan: rase:a\n", /^line 4: tsan: expected TYPE:PATTERN/],
    ["  - reason: r\n    tsan: race:a\n    file: a\n", /^line 3: .*no other condition/],
    ["  - reason: r\n    record: <record><kind>Api</kind><what><api>a</api>\n", /^line 4: record: write it as/],
    ["  - reason: r\n    file: a\n    file: b\n", /^line 5: .*unique/],
  ])("refuses %j with its line", (body, message) => {
    expect(() => readNative(`version: 1\nrules:\n${body}`)).toThrow(message);
  });

  test.each(["rules:\n", "rules: []\n", "rules:\n  - { file: a.cu, reason: Mine } # why\n"])(
    "gains the rules that it lacks after %j, and keeps its comments",
    (list) => {
      const old = `# Ours\nversion: 1\n${list}`;
      const { text } = extendNative(old, [rule({ file: "a.cu" }), rule({ tsan: "race:*a" })]);
      expect(readNative(text)).toEqual([readNative(old)[0] ?? rule({ file: "a.cu" }), rule({ tsan: "race:*a" })]);
      expect(text.match(/#.*/g)).toEqual(old.match(/#.*/g));
    },
  );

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
    expect(new Set(importRules(text).rules.map(({ reason }) => reason))).toEqual(new Set([kept.reason]));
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
  test("is imported with its comments as reasons, and with word of what is not", () => {
    const { rules, notes } = importRules(
      "# Benign\n# counter\nrace:^tick$\r\n\ndeadlock:libmpi\ncalled_from_lib:x.so\n",
    );
    expect(rules).toEqual([
      { tsan: "race:^tick$", reason: "Benign counter" },
      { tsan: "deadlock:libmpi", reason: "Imported from a TSan suppression file" },
    ]);
    expect(notes).toEqual([expect.stringMatching(/^Line 6 is left out: called_from_lib:x.so/)]);
    expect(() => importRules("race:a\nrase:b")).toThrow(/^line 2: expected TYPE:PATTERN/);
  });

  test("leaves out what it would have to widen, and keeps a reason from becoming a line", () => {
    const rules = [rule({ function: "a", file: "b.cc" }), { kind: ["lock-order"], file: "x.cc", reason: "a\nrace:*" }];
    const { text, notes } = exportRules("tsan", rules, []);
    expect(text.split("\n").filter((line) => /^\w/.test(line))).toEqual(["deadlock:^x.cc$", "deadlock:/x.cc$"]);
    expect(notes).toEqual([expect.stringContaining("both a function and a file")]);
  });
});
