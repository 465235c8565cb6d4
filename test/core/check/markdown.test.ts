import { expect, test } from "vitest";
import { GROUPS } from "@/core/check/check";
import { checkMarkdown } from "@/core/check/markdown";
import { readMarkdown, sectionOf } from "@/test/support/markdown";

const findings = Object.fromEntries(GROUPS.map((group) => [group, { total: 0, shown: [] }]));
const told = (more: object) => checkMarkdown({ scope: "", findings, incomplete: [], missing: [], ...more }, 65_536);
const named = (target: string, more = {}) => ({
  target,
  tool: "memcheck",
  gpu: null,
  filtered: false,
  required: false,
  ...more,
});

test("a missing rank is told as a rank of its target", () => {
  const missing = [{ tool: "memcheck", ranksOf: "solver", indexes: [0, 3], count: 4 }];
  expect(told({ missing })).toContain("Ranks 0, 3 of 4 of `solver` under memcheck");
});

test("of thousands of checks, a required one that is lacking is named, and a GPU's name stays text", () => {
  const many = Array.from({ length: 3000 }, (_, i) => named(`test-${i}`));
  const lacking = [...many, named("solver", { required: true, gpu: "@all <b>" })];
  const markdown = told({ had: many, lacking });
  expect(markdown).toContain("#### Not checked (3,001)");
  expect(sectionOf(markdown, "Not checked")).toMatch(/`solver` \| memcheck on `@all <b>` \(required\)[^]*2,951 more/);
  expect(readMarkdown(markdown).prose).not.toMatch(/[@<]/);
  expect(told({ had: many, lacking: many })).toContain("<details><summary>Not checked (3,000)");
});
