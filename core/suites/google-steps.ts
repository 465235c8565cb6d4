// The lines that GoogleTest prints before its tests, and before and after each.
import type { Outcome } from "../schema/suite";

export const HEADER = /\[={10}\] Running (\d+) tests? from/;
export const OUTCOMES: Record<string, Outcome> = { OK: "passed", FAILED: "failed", SKIPPED: "skipped" };
const STEP = /\[ {1,7}(RUN|OK|FAILED|SKIPPED) {1,6}\] (\S.{0,999})/;
/** A name may hold spaces and commas, as a type's does. A tool may begin its own line behind it. */
const BEHIND_NAME = /, where (?:TypeParam|GetParam\(\)) = | \(\d+ ms\)|={5}|\t| {2}/;

export function readStep(line: string): { step: string; test: string } | undefined {
  const [, step, rest] = STEP.exec(line) ?? [];
  return step && rest ? { step, test: (rest.split(BEHIND_NAME, 1)[0] ?? "").trimEnd() } : undefined;
}
