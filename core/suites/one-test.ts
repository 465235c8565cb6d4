import { z } from "zod";
import { type FrameworkName, type Suite, suiteSchema } from "../schema/suite";

/** A test, with what it takes to run it alone. */
export const oneTestSchema = suiteSchema.pick({ framework: true, choosers: true }).extend({ name: z.string() });
export type OneTest = z.infer<typeof oneTestSchema>;

/** Catch2 reads a name as a pattern, and one that starts with a dash as an option. */
export const catchPattern = (test: string): string => test.replace(/[\\,[\]"*~]|^-/g, "\\$&");

/** GoogleTest's filter has no escapes, so a character that it would act on becomes the one that fits any. */
export const googlePattern = (test: string): string => test.replace(/[:*-]/g, "?");

const SELECTORS: Partial<Record<FrameworkName, (test: string) => string>> = {
  googletest: (test) => `--gtest_filter=${googlePattern(test)}`,
  catch2: catchPattern,
  pytest: (test) => test.replace(/^[-@]/, "./$&"),
};

/** An option's value may be the same word, as in `src --cov src`, so each goes from its last place that can be no value. */
export function withoutWords(command: readonly string[], words: readonly string[]): string[] {
  const rest = [...command];
  for (const word of words) {
    const places = [...rest.keys()].filter((at) => at > 0 && rest[at] === word);
    const at = places.findLast((each) => !/^--[^=]+$/.test(rest[each - 1] ?? "")) ?? places.at(-1);
    if (at !== undefined) rest.splice(at, 1);
  }
  return rest;
}

/** The command for one test of a suite. Undefined if the command cannot be told which to run. */
export function withOneTest(
  command: readonly string[],
  suite: Pick<Suite, "framework" | "choosers"> | null | undefined,
  test: string | undefined,
): string[] | undefined {
  const select = suite && SELECTORS[suite.framework];
  if (!select || !suite.choosers || test === undefined) return undefined;
  return [...withoutWords(command, suite.choosers), select(test)];
}
