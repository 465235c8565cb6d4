import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { loadCodeRule } from "@/agent/context/code-rule";
import { importRuleFile } from "@/agent/context/rule-file";
import { readListFile } from "@/agent/run/fleet/list-file";

const folder = mkdtempSync(join(tmpdir(), "raceboard-saved-"));
afterAll(() => rmSync(folder, { recursive: true }));

describe.each([
  ["Notepad", "utf8", "\r\n"],
  ["PowerShell", "utf16le", "\r\n"],
  ["an old Mac", "utf8", "\r"],
] as const)("as %s saves it", (_, encoding, lineEnd) => {
  function saved(name: string, text: string) {
    writeFileSync(join(folder, name), `\ufeff${text.replaceAll("\n", lineEnd)}`, encoding);
    return join(folder, name);
  }

  test("a list of targets is read", async () => {
    const targets = await readListFile(saved("targets.txt", "first: echo café\nsecond: true\n"));
    expect(targets).toMatchObject([
      { name: "first", command: ["echo", "café"] },
      { name: "second", command: ["true"] },
    ]);
  });

  test("a suppression file is read", async () => {
    const { rules } = await importRuleFile(saved("tsan.supp", "# known\nrace:café.cpp\n"));
    expect(rules).toMatchObject([{ tsan: "race:café.cpp" }]);
  });

  test("the file that says whose code is whose is read", async () => {
    saved(".raceboard-code.yaml", 'own:\n  - "café/"\n');
    expect(await loadCodeRule(folder)).toEqual([{ pattern: "café/", owner: "user" }]);
  });
});
