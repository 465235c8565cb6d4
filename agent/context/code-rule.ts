import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { z } from "zod";
import type { Frame } from "@/core/schema/report";
import { matchesEnd } from "@/core/suppressions/glob";
import { causeOf, UsageError } from "../shared/exit";
import { readText } from "../shared/log-input";

const CODE_FILE = ".raceboard-code.yaml";

const patterns = z.array(z.string().min(1).max(500)).max(1000).nullish();
const ruleSchema = z.strictObject({ own: patterns, library: patterns }).nullable();

/** A project's own word on whose code is whose, the most specific pattern first. */
export type CodeRule = { pattern: string; owner: NonNullable<Frame["owner"]> }[];

export async function loadCodeRule(root: string): Promise<CodeRule> {
  const file = relative(".", join(root, CODE_FILE));
  if (!existsSync(file)) return [];
  // It is CommonJS, so a bundle gives it no named exports.
  const { parse } = (await import("yaml")).default;
  try {
    const { own, library } = ruleSchema.parse(parse(await readText(file))) ?? {};
    return [
      ...(own ?? []).map((pattern) => ({ pattern, owner: "user" as const })),
      ...(library ?? []).map((pattern) => ({ pattern, owner: "library" as const })),
    ].sort((a, b) => b.pattern.length - a.pattern.length);
  } catch (error) {
    const problem = error instanceof z.ZodError ? z.prettifyError(error) : causeOf(error);
    throw new UsageError(`${file} must hold lists of quoted patterns, under "own" and "library": ${problem}`);
  }
}

/** What the rule says of a frame, by the paths of its file and its binary. */
export function ownerByRule(rule: CodeRule, paths: string[]): Frame["owner"] {
  return rule.find(({ pattern }) => {
    const glob = pattern.replace(/^\.\//, "").replace(/\/$/, "/*");
    return paths.some((path) => matchesEnd(glob, path.replaceAll("\\", "/"), "/"));
  })?.owner;
}
