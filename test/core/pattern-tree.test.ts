import fc from "fast-check";
import { expect, test } from "vitest";
import { PatternTree } from "@/core/readers/common/pattern-tree";

const GAPS = [/#\d+/, /@[xy]+/];
const maskOf = (text: string) => text.replace(/#\d+/g, "\0").replace(/@[xy]+/g, "\x01");
/** Few words, so that texts share their starts and part anywhere. */
const line = fc.array(fc.constantFrom("a", "ab", "a long word of a frame", "é", "#1", "#23", "@x", "@yx", "#", "@"), {
  maxLength: 5,
});

test("a line is found just when it differs from a known one only in its gaps", () => {
  const lines = fc.array(line.map((words) => words.join("")));
  const property = fc.property(lines, lines, (known, others) => {
    const tree = new PatternTree<{ mask: string }>(GAPS);
    for (const text of known) tree.add(text, { mask: maskOf(text) }, 0);
    for (const text of [...known, ...known.map((one) => one.replace("#1", "#456")), ...others]) {
      const mask = maskOf(text);
      const found = known.some((one) => maskOf(one) === mask) ? { value: { mask }, end: 2 + text.length } : undefined;
      expect(tree.find(`-\n${text}`, 2)).toEqual(found);
      expect(tree.find(`-\n${text}\nmore`, 2)).toEqual(found);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a text of megabytes is not kept, since each of its gaps would take a node", () => {
  const tree = new PatternTree<string[]>(GAPS);
  const text = " #1".repeat(500_000);
  tree.add(text, [], 0);
  expect(tree.find(text, 0)).toBeUndefined();
});

test("past its bound it forgets what it knew, and learns anew", () => {
  const tree = new PatternTree<string[]>(GAPS);
  tree.add("first #1\n=", ["first"], 2 ** 30);
  expect(tree.find("first #2\n=", 0)?.value).toEqual(["first"]);
  tree.add("second #1\n=", ["second"], 0);
  expect(tree.find("first #2\n=", 0)).toBeUndefined();
  expect(tree.find("second #2\n=", 0)?.value).toEqual(["second"]);
});
