import { readFile, stat } from "node:fs/promises";
import { runInNewContext } from "node:vm";
import type { Judgement } from "../run-target";
import type { Exit, Output } from "@/agent/shared/process/ending";
import type { Expectation } from "./listed-target";

/** A search holds up the whole agent, and some patterns never finish. */
const SEARCH_MS = 5000;

/** Such a test has to run with one stream, as it does in ctest. */
export const hasPatterns = ({ pass = [], fail = [], skip = [] }: Expectation = {}): boolean =>
  pass.length + fail.length + skip.length > 0;

/** As ctest has it, every line ends in one newline. */
async function linesIn(file: string): Promise<string> {
  const text = (await readFile(file, "utf8")).replaceAll("\r\n", "\n");
  return text === "" || text.endsWith("\n") ? text : `${text}\n`;
}

/** Tells whether a running program's output has come to match. It searches only when there is more. */
export function matcher(patterns: RegExp[]): (file: string) => Promise<boolean> {
  let searched = 0;
  return async (file) => {
    const { size } = await stat(file);
    if (size === searched) return false;
    searched = size;
    const text = await linesIn(file);
    const search = (): boolean => patterns.some((each) => each.test(text));
    return runInNewContext("search()", { search }, { timeout: SEARCH_MS }) as boolean;
  };
}

/** What ctest would make of a program that ended by itself. Undefined where the exit status says it all. */
export async function judge(expected: Expectation, { code }: Exit, output: Output): Promise<Judgement | undefined> {
  const { skipCode } = expected;
  if (code === skipCode) return { skipped: `It exited with its skip code, ${skipCode}.` };
  const text = hasPatterns(expected) ? await linesIn(output.stdout) : "";
  const search = (): Judgement | undefined => judgeOutput(expected, code, text);
  try {
    return runInNewContext("search()", { search }, { timeout: SEARCH_MS }) as Judgement | undefined;
  } catch {
    return { failed: `The test's regular expressions did not get through its output in ${SEARCH_MS / 1000} s.` };
  }
}

function judgeOutput(expected: Expectation, code: Exit["code"], text: string): Judgement | undefined {
  const { willFail = false, pass = [], fail = [], skip = [] } = expected;
  const printed = (patterns: RegExp[]): boolean => patterns.some((each) => each.test(text));
  if (printed(skip)) return { skipped: "It printed that it was skipped." };

  let failure: string | undefined;
  if (printed(fail)) failure = "The output matches the test's FAIL_REGULAR_EXPRESSION.";
  else if (pass.length > 0) failure = printed(pass) ? undefined : "The output lacks the PASS_REGULAR_EXPRESSION.";
  else if (!willFail) return undefined;
  else if (code !== 0) return { passed: true };
  if (willFail) return failure ? { passed: true } : { failed: "The test passed, but is marked WILL_FAIL." };
  return failure ? { failed: failure } : { passed: true };
}
