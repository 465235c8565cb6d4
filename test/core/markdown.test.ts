import fc from "fast-check";
import { expect, test } from "vitest";
import { markdownBlock, markdownCode, markdownLink, markdownTable, markdownText } from "@/core/base/markdown";
import { readMarkdown } from "../support/markdown";

const PIECES = [
  ..."`*_~|\\[]()<>&#@!$:-+=/. \n\t1a",
  "```",
  "]:",
  "&amp;",
  "<!--",
  "www.a.org",
  "GH-1",
  "deadbeef1",
  "1.",
];
const nasty = fc.array(fc.constantFrom(...PIECES), { maxLength: 14 }).map((pieces) => pieces.join(""));
const squeezed = (text: string) => text.replace(/[\s\u200b]+/g, " ").trim();
const SEEDED = { seed: 5, numRuns: 1500 };
const URL = "https://board.example.org/a";

test("a sentence keeps its plain words plain", () => {
  expect(markdownText("Out-of-bounds write (4 bytes) in ns::scale<T>, by @all")).toBe(
    "Out-of-bounds write (4 bytes) in `ns::scale<T>,` by `@all`",
  );
});

test.each([markdownText, markdownCode])("%o reads back as it was, alone, in a link and in a table", (escape) => {
  const property = fc.property(nasty, (text) => {
    const linked = markdownLink(escape(text), URL);
    const alone = readMarkdown(escape(text));
    expect(alone.types.filter((type) => !/^(paragraph_|text|code_inline)/.test(type))).toEqual([]);
    for (const read of [alone, readMarkdown(linked), readMarkdown(markdownTable([""], [[linked]]))]) {
      expect(squeezed(read.text)).toBe(squeezed(text));
      expect(read.prose).not.toMatch(/[@#!$~&]|\bGH-\d+\b|\bdeadbeef1\b/);
      expect(read.links).toEqual(read === alone ? [] : [URL]);
    }
  });
  fc.assert(property, SEEDED);
});

test("nothing ends a block early", () => {
  fc.assert(
    fc.property(nasty, (text) => void expect(readMarkdown(markdownBlock(text)).types).toEqual(["fence"])),
    SEEDED,
  );
});

test("only a web address becomes a link, and it cannot end the link", () => {
  expect(markdownLink("a", "javascript:alert(1)")).toBe("a");
  expect(readMarkdown(markdownLink("a", `${URL}) @all`))).toMatchObject({ text: "a", links: [`${URL}%29%20@all`] });
});
