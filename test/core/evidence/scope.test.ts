import { expect, test } from "vitest";
import { natureOf } from "@/core/evidence/needs";
import { covers, programOf, type Scope } from "@/core/evidence/scope";
import type { Kind } from "@/core/schema/kinds";
import { runOf } from "./runs";

type Settings = Record<string, string>;

const isCovered = (check: Partial<Scope>, seen: Partial<Scope>, kind: Kind = "out-of-bounds", hostEnd = false) =>
  covers(runOf(1, check), runOf(0, seen), { kind, hostEnd });

const ORDERED = "track-stream-ordered-races";

test.each<[Kind, string, string, seen: string | null, enough: (string | null)[], tooNarrow: (string | null)[]]>([
  ["leak", "memcheck", "leak-check", "full", ["full"], ["no", null]],
  ["leak", "memcheck", "leak-check", null, ["full"], [null]],
  ["use-after-free", "memcheck", ORDERED, "all", ["all", "use-after-free"], ["no", "use-before-alloc", null]],
  ["use-after-free", "memcheck", ORDERED, null, ["all", null], ["no"]],
  ["use-after-free", "memcheck", ORDERED, "no", ["all", "no", null], []],
  ["api-error", "memcheck", "report-api-errors", "all", ["all"], ["extended", "explicit", null]],
  ["api-error", "memcheck", "report-api-errors", "extended", ["all", "extended"], ["explicit", null]],
  ["api-error", "memcheck", "report-api-errors", null, ["explicit", null], ["no"]],
  ["out-of-bounds", "memcheck", "report-api-errors", "all", ["explicit"], []],
  ["unused-memory", "initcheck", "track-unused-memory", "yes", ["yes"], [null]],
  ["uninitialized-read", "initcheck", "initcheck-address-space", "all", ["all", "shared"], ["global", null]],
  ["kernel-race", "cusan", "kernels", "sample", ["sample", "auto", "exact"], ["off", null]],
  ["kernel-race", "cusan", "kernels", "auto", ["auto", "exact"], ["sample", "off", null]],
  ["kernel-race", "cusan", "kernels", "exact", ["exact"], ["auto", "sample", null]],
  ["unknown-origin-race", "cusan", "kernels", "sample", ["sample"], ["auto", "exact", "off"]],
  ["unknown-origin-race", "cusan", "kernels", "auto", ["auto", "sample"], ["exact", "off"]],
  ["unknown-origin-race", "cusan", "kernels", "exact", ["auto", "sample"], ["off", null]],
  ["host-race", "cusan", "host", "tsan", ["tsan", null], ["pinned"]],
  ["host-race", "cusan", "host", null, ["tsan", null], ["pinned"]],
  ["host-race", "cusan", "host", "pinned", ["tsan", "pinned", null], []],
  ["host-race", "cusan", "launches", "observed", ["observed"], ["formulas", null]],
  ["host-race", "cusan", "launches", null, ["observed", "formulas", null], []],
  ["host-memory-error", "memcheck", "asan", "yes", ["yes"], [null]],
])("a %s under %s with %s at %s needs one of %o", (kind, tool, name, seen, enough, tooNarrow) => {
  const scope = (value: string | null) => ({ tool, settings: (value === null ? {} : { [name]: value }) as Settings });
  const passing = [...enough, ...tooNarrow].filter((value) => isCovered(scope(value), scope(seen), kind, true));
  expect(passing).toEqual(enough);
});

test("a race between two streams needs no instrumented host", () => {
  const end = (stream?: string) => ({ direction: "write" as const, stream });
  const isAnswered = (...accesses: ReturnType<typeof end>[]) =>
    isCovered(
      { tool: "cusan", settings: { host: "pinned" } },
      { tool: "cusan" },
      "host-race",
      natureOf({ kind: "host-race", accesses }).hostEnd,
    );
  expect([isAnswered(end("stream 1"), end("stream 2")), isAnswered(end("stream 1"), end()), isAnswered()]).toEqual([
    true,
    false,
    false,
  ]);
});

const within = (narrowing: Settings) => ({ narrowing, filtered: true });

test.each<[string, boolean, Partial<Scope>, Partial<Scope>]>([
  ["no filter", true, {}, within({ GTEST_FILTER: "A.*" })],
  ["the same filter", true, within({ GTEST_FILTER: "A.*" }), within({ GTEST_FILTER: "A.*", "--launch-count": "9" })],
  ["another filter", false, within({ GTEST_FILTER: "B.*" }), within({ GTEST_FILTER: "A.*" })],
  ["one filter more", false, within({ "--binary-patching": "no" }), {}],
  ["a filter that is not named", false, { filtered: true }, { filtered: true }],
  [
    "the flag that the first release kept",
    true,
    within({ "--kernel-name": "k" }),
    { narrowing: null, settings: { "kernel-name": "k" } },
  ],
  ["a variable that it did not keep", false, within({ GTEST_FILTER: "A.*" }), { narrowing: null }],
])("a check with %s answers for the sighting: %s", (_, expected, check, seen) => {
  expect(isCovered(check, seen)).toBe(expected);
});

test("a former default name answers only for the program that had it", () => {
  const scope = (target: string, command: string, directory = ".") => ({
    target,
    program: programOf(target, command, directory),
  });
  const old = { ...scope("tests", "./tests", "fft"), narrowing: null };
  const now = (path: string) => ({ ...scope(path, path), formerTarget: "tests" });
  expect(
    [now("fft/tests"), now("blas/tests"), scope("tests", "./tests")].map((check) => isCovered(check, old)),
  ).toEqual([true, false, false]);
  expect(isCovered(now("fft/tests"), { ...old, narrowing: {} })).toBe(false);
  expect(isCovered(now("fft/tests"), { ...scope("tests", "/runner/7/fft/tests"), narrowing: null })).toBe(true);
});
