import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { NEAR } from "@/core/identity/align";
import { followRenames } from "@/core/identity/follow";
import { anchorsOf, follow, leak, overrun, wholeFile } from "./reports";

const upTo = (count: number) => Array.from({ length: count }, (_, i) => i);
const at = (lines: number[], { file = "k.cu", launch = 0, source = null } = {}) =>
  anchorsOf(
    lines.map((line) => overrun([`solve ${file}:${line}`], launch ? [`main ${file}:${launch}`] : [])),
    source ? [wholeFile(file, source)] : [],
  );

describe("without source", () => {
  test("a near line is the same bug, and a distant one another", () => {
    expect([NEAR, NEAR + 1, 470].map((shift) => follow(at([10]), at([10 + shift]))[0])).toEqual([0, null, null]);
  });

  test("a bug goes any distance with the code around it", () => {
    expect(follow(at([10], { launch: 30 }), at([480], { launch: 500 }))).toEqual([0]);
    expect(follow(at([10], { launch: 900 }), at([480], { launch: 900 }))).toEqual([null]);
    expect(follow(at([10, 17]), at([480, 487]))).toEqual([0, 1]);
    expect(follow(at([10, 17]), at([480, 620]))).toEqual([null, null]);
  });

  test("a bug that is fixed and one that is new do not shift the others by one", () => {
    expect(follow(at([10, 20, 30, 47]), at([20, 30, 47, 60]))).toEqual([1, 2, 3, null]);
  });

  test("another folder is another bug, and another checkout is not", () => {
    const inFolder = (folder) => at([10], { file: `${folder}/k.cu` });
    const known = [...inFolder("/builds/job-1/blas"), ...inFolder("/builds/job-1/fft")];
    const seen = ["fft", "rand", "blas"].flatMap((folder) => inFolder(`/builds/job-2/${folder}`));
    expect(follow(known, seen)).toEqual([1, null, 0]);
  });

  test("a leak follows its caller's line, though its helper's moves too", () => {
    const leaks = (helper, lines) => anchorsOf(lines.map((line) => leak(`grab m.cu:${helper}`, `init a.cu:${line}`)));
    expect(follow(leaks(2, [10, 15, 300]), leaks(4, [13, 18, 200, 303]))).toEqual([0, 1, null, 2]);
  });
});

describe("a finding that was dismissed and fixed", () => {
  const exactOnly = true;
  const source = ["void solve() {", "int i = f();", "p[n + i] = 1;", "sync();", "}"];

  test("is its own line again, and no other", () => {
    expect([10, 11].map((line) => follow(at([10]), at([line]), { exactOnly })[0])).toEqual([0, null]);
    expect(follow(at([10], { launch: 40 }), at([10], { launch: 45 }), { exactOnly })).toEqual([null]);
  });

  test("follows its code, but is neither a line like it nor the same words elsewhere", () => {
    const later = (line, edited) => follow(at([3], { source }), at([line], { source: edited }), { exactOnly })[0];
    expect(later(4, ["", ...source])).toBe(0);
    expect(later(3, source.with(2, "q[n + i] = 1;"))).toBe(null);
    expect(later(21, [...Array(20).fill("a();"), source[2], "b();", "c();"])).toBe(null);
  });
});

describe("a rename", () => {
  const code = (kernel, helper) => [
    `void ${helper}(int* p, int i) {`,
    "  p[i] = 1;",
    "}",
    `void ${kernel}(int* p) {`,
    `  ${helper}(p, threadIdx.x);`,
    "}",
  ];
  const named = (file, kernel, helper, { lines = code(kernel, helper), ...more } = {}) =>
    anchorsOf([overrun([`${helper} ${file}:2`, `${kernel} ${file}:5`])], [wholeFile(file, lines, more)]);
  const before = named("src/a.cu", "solve", "put");
  const isKept = (after) =>
    after[0].keys.excerpt === before[0].keys.excerpt && follow(before, after, { way: followRenames })[0] === 0;

  test.each([
    ["src/b.cu", "solve", "put"],
    ["lib/a.cu", "solve", "put"],
    ["src/a.cu", "solve2", "put"],
    ["src/a.cu", "solve", "store"],
    ["lib/b.cuh", "relax", "store"],
  ])("to %s, %s and %s keeps the finding", (...names) => {
    expect(isKept(named(...names))).toBe(true);
  });

  test("is not a copy, another line, or the same line in other code", () => {
    const lines = code("relax", "put");
    expect(isKept(named("src/b.cu", "relax", "put", { copies: { 2: 2, 5: 2 } }))).toBe(false);
    expect(isKept(named("src/b.cu", "relax", "put", { lines: lines.with(1, "p[i + 1] = 1;") }))).toBe(false);
    const other = ["a();", lines[1], "b();", "c();", lines[4], "d();"];
    expect(isKept(named("src/b.cu", "relax", "put", { lines: other }))).toBe(false);
  });
});

describe("many bugs in one function", () => {
  const run = (property, numRuns) => fc.assert(property, { seed: 12, numRuns });
  /** Lines with uneven gaps, from a generator of its own, so that a large case is cheap to make. */
  function spread(count: number, seed: number) {
    let line = 0;
    const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
    return upTo(count).map(() => (line += 1 + Math.floor(random() * 30)));
  }
  const seeds = fc.integer({ min: 1, max: 2 ** 30 });

  test.each([400, 600, 2000])("%i on neighbouring lines follow an insertion, with and without source", (count) => {
    const lines = upTo(count).map((i) => i + 1);
    for (const where of [0, count / 2]) {
      const moved = lines.map((line) => (line > where ? line + 3 : line));
      for (const text of [null, (i) => `v${i}[i] = 0;`, () => "v[i++] = 0;"]) {
        const source = text && lines.map(text);
        const edited = source?.toSpliced(where, 0, "a();", "b();", "c();");
        expect(follow(at(lines, { source }), at(moved, { source: edited }))).toEqual(upTo(count));
      }
    }
  });

  test("follow insertions of any size in many places", () => {
    const edits = fc.array(fc.tuple(fc.nat(1000), fc.integer({ min: 1, max: 2000 })), { maxLength: 8 });
    const property = fc.property(fc.constantFrom(60, 400, 600), seeds, edits, (count, seed, inserts) => {
      const lines = spread(count, seed);
      // Four bugs or more lie between two edits: fewer that move far are new by design.
      const starts = inserts.map(([where, size]) => [4 * (where % (count / 4)), size]);
      const moved = lines.map((line, i) => starts.reduce((sum, [from, size]) => sum + (i >= from ? size : 0), line));
      expect(follow(at(lines), at(moved))).toEqual(upTo(count));
    });
    run(property, 15);
  });

  test("are told from new ones when a run sees only some of them, after an edit", () => {
    const property = fc.property(fc.constantFrom(100, 600), seeds, fc.nat(3000), (count, seed, shift) => {
      const lines = spread(count, seed);
      const seen = upTo(count).filter((i) => (lines[i] * 7 + seed) % 3 > 0);
      const fresh = lines.at(-1) + 2 * NEAR + shift;
      expect(follow(at(lines), at([...seen.map((i) => lines[i] + shift), fresh]))).toEqual([...seen, null]);
    });
    run(property, 15);
  });

  test("with source, follow their text through any shuffle, and a new line takes no fixed one's place", () => {
    const order = fc.shuffledSubarray(upTo(40), { minLength: 1 });
    const property = fc.property(order, (kept) => {
      const source = upTo(40).map((i) => `out[${i}] = in[${i * i}];`);
      const edited = [...kept.map((i) => source[i]), "*flag |= DONE;"];
      const all = (lines) =>
        at(
          upTo(lines.length).map((i) => i + 1),
          { source: lines },
        );
      expect(follow(all(source), all(edited))).toEqual([...kept, null]);
    });
    run(property, 60);
  });

  test("never share a finding, and are paired alike in whatever order they come", () => {
    const lines = fc.uniqueArray(fc.integer({ min: 1, max: 300 }), { maxLength: 30 });
    const property = fc.property(lines, lines, (before, after) => {
      const matches = follow(at(before), at(after));
      const paired = matches.filter((match) => match !== null);
      expect(new Set(paired).size).toBe(paired.length);
      expect(follow(at(before), at(after.toReversed()))).toEqual(matches.toReversed());
      expect(follow(at(before), at(before))).toEqual(upTo(before.length));
    });
    run(property, 150);
  });
});
