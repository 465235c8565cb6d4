import { readFile } from "node:fs/promises";
import type { Judgement } from "../run-target";
import type { Exit, Output } from "../runners/runner";
import type { Expectation } from "./listed-target";

/** What ctest would make of a program that ended by itself. Undefined where the exit status says it all. */
export async function judge(expected: Expectation, { code }: Exit, output: Output): Promise<Judgement | undefined> {
  const { willFail = false, skipCode, pass = [], fail = [], skip = [] } = expected;
  if (code === skipCode) return { skipped: `It exited with its skip code, ${skipCode}.` };
  const files = pass.length + fail.length + skip.length > 0 ? [output.stdout, output.stderr] : [];
  const texts = await Promise.all(files.map((file) => readFile(file, "utf8")));
  const printed = (patterns: RegExp[]): boolean => patterns.some((each) => texts.some((text) => each.test(text)));
  if (printed(skip)) return { skipped: "It printed that it was skipped." };

  let failure: string | undefined;
  if (printed(fail)) failure = "The output matches the test's FAIL_REGULAR_EXPRESSION.";
  else if (pass.length > 0) failure = printed(pass) ? undefined : "The output lacks the PASS_REGULAR_EXPRESSION.";
  else if (!willFail) return undefined;
  else if (code !== 0) return { passed: true };
  if (willFail) return failure ? { passed: true } : { failed: "The test passed, but is marked WILL_FAIL." };
  return failure ? { failed: failure } : { passed: true };
}
