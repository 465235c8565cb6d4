import { Linter } from "eslint";
import ts from "typescript-eslint";
import { describe, expect, it } from "vitest";
import config from "@/eslint.config.js";

// The project's own layers, without the rules that need the type checker.
const ofLayers = config.filter(({ rules }) => rules?.["raceboard/layers"]);

function faultsOf(file: string, code: string) {
  const parsing = { languageOptions: { parser: ts.parser } };
  return new Linter().verify(code, [parsing, ...ofLayers], file).map(({ messageId, message }) => messageId ?? message);
}

describe("the rule of layers", () => {
  it.each([
    ["agent/cli/commands/a.ts", 'import "@/agent/run/fleet/plan"; import "../doctor/gpu"; import "@/core/base/group"'],
    ["agent/run/fleet/a.ts", 'import "../run-target"; import "../suites/tally"; import "./plan"; import "execa"'],
    ["agent/run/a.ts", 'import "./run-target"; import "./runners/tools"'],
    ["app/_server/platform/http/a.ts", 'import "../db"; import "../db/embedded/lock"'],
    ["app/_server/platform/db/embedded/a.ts", 'import ".."; import "../migrate"'],
  ])("lets %s import what is below it", (file, code) => {
    expect(faultsOf(file, code)).toEqual([]);
  });

  it.each([
    ["agent/run/fleet/a.ts", 'import "@/agent/cli/options"'],
    ["agent/run/cusan/a.ts", 'import type { Runner } from "../runners/runner"'],
    ["agent/run/suites/a.ts", 'type Target = import("../run-target").Target'],
    ["agent/run/a.ts", 'export * from "./fleet/plan"'],
    ["core/schema/a.ts", 'export { groupSites } from "../identity/bugs"'],
    ["core/readers/common/a.ts", 'import "../read-log"'],
    ["app/_server/platform/db/a.ts", 'import "@/app/_server/domains/runs"'],
    ["app/_server/platform/db/embedded/a.ts", 'await import("../../http/body")'],
  ])("refuses an import that goes up from %s: %s", (file, code) => {
    expect(faultsOf(file, code)).toEqual(["upward"]);
  });

  it.each([
    ["core/loose.ts", 'import "./base/group"'],
    ["agent/run/fresh/a.ts", 'import "../scope/scope"'],
    ["core/identity/left/a.ts", 'import "../right/b"'],
    ["app/_server/domains/findings/deep/left/a.ts", 'import type { B } from "../right/b"'],
  ])("asks for an order before %s imports a sibling", (file, code) => {
    expect(faultsOf(file, code)).toEqual(["unplaced"]);
  });
});
