import { expect, test } from "vitest";
import type { Check } from "@/core/check/check";
import { newestCommit } from "@/core/check/commits";
import { checkMarkdown } from "@/core/check/markdown";
import { sourceUrlOf } from "@/core/check/source-url";

/** Runs that started in this order. */
const tries = (...runs: object[]) =>
  runs.map((run, id) => ({ id, commit: "a", committedAt: null, startedAt: new Date(id), ...run }));

test("where the forge's head has no runs, neither a re-run nor a late upload makes an old commit the newest", () => {
  expect(newestCommit(tries({}, { commit: "b" }, {}), "c")).toBe("b");
  expect(newestCommit(tries({ commit: "b", committedAt: new Date(2) }, { committedAt: new Date(1) }), undefined)).toBe(
    "b",
  );
  expect(newestCommit(tries({ commit: "abcdef1" }, { commit: "b" }), "abcdef1234")).toBe("abcdef1234");
});

test("only a file inside the repository gets a link", () => {
  const urlOf = (file: string) => sourceUrlOf("https://forge.example.org/blob", "abc", { file, line: 3 });
  expect(urlOf("./src//a #1.cu")).toBe("https://forge.example.org/blob/abc/src/a%20%231.cu#L3");
  expect(["/usr/include/a.h", "../../other/a.cu", "C:\\src\\a.cu"].map(urlOf)).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

test("with the longest names, rows are dropped until it fits, and the counts stay", () => {
  const long = "界`|".repeat(400);
  const finding = { title: long, location: { file: long, line: 1 }, sourceUrl: `https://forge.example.org/${long}` };
  const section = { total: 900, shown: Array(50).fill(finding) };
  const check: Check = {
    ...{ scope: "", incomplete: [], missing: [] },
    findings: { new: section, fixed: section, known: section, dismissed: section },
  };
  const text = checkMarkdown(check, 65_536);
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(65_536);
  expect(text).toMatch(/900 new findings, 900 fixed[^]*界[^]*<\/details>\n$/);
});
