import { readFile } from "node:fs/promises";
import { runInNewContext } from "node:vm";
import type { Judgement } from "../run-target";
import type { Exit, Output } from "../runners/runner";
import type { Expectation } from "./listed-target";

/** A search holds up the whole agent, and some patterns never finish. */
const SEARCH_MS = 5000;

/** What ctest would make of a program that ended by itself. Undefined where the exit status says it all. */
export async function judge(expected: Expectation, { code }: Exit, output: Output): Promise<Judgement | undefined> {
  const { skipCode, pass = [], fail = [], skip = [] } = expected;
  if (code === skipCode) return { skipped: `It exited with its skip code, ${skipCode}.` };
  const files = pass.length + fail.length + skip.length > 0 ? [output.stdout, output.stderr] : [];
  const texts = await Promise.all(files.map((file) => readFile(file, "utf8")));
  const search = (): Judgement | undefined => judgeOutput(expected, code, texts);
  try {
    return runInNewContext("search()", { search }, { timeout: SEARCH_MS }) as Judgement | undefined;
  } catch {
    return { failed: `The test's regular expressions did not get through its output in ${SEARCH_MS / 1000} s.` };
  }
}

function judgeOutput(expected: Expectation, code: Exit["code"], texts: string[]): Judgement | undefined {
  const { willFail = false, pass = [], fail = [], skip = [] } = expected;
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
