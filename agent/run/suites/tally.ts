// Keeps what became of each test over the launches of one run.
import type { Reason } from "@/core/schema/upload";
import { MOST_NAMES, type Outcome, someOf, type Suite, type TestLists } from "@/core/schema/suite";
import { groupsOf } from "@/core/suites/among";
import { hashOf } from "@/core/suites/roster";
import { plural } from "@/agent/shared/terminal";

export type Fate = Outcome | "crashed" | "hung" | "unchecked";

/** Of a test that ran several times, as in each rank, the later of these counts. */
const WORSE: readonly Fate[] = ["unchecked", "skipped", "passed", "failed", "crashed", "hung"];

/** Hundreds of targets may each take a few tests of one suite. Their upload cannot name all the others for each. */
const LEFT_OUT_A_TEST = 10;
const FEW_NAMES = 2000;

export class Tally {
  private readonly fates = new Map<string, Fate>();
  /** The tests in which a fault ended a kernel or the program. */
  readonly faulted = new Set<string>();
  /** Those that used up the print limit. */
  readonly flooded = new Set<string>();
  /** Those whose failure the target's own idea of passing allows. */
  readonly allowed = new Set<string>();
  /** Those that their authors have switched off. They count for nothing, and clear nothing. */
  readonly disabled = new Set<string>();
  /** How many never ran, and are not known by name. */
  unnamed = 0;
  /** How many were skipped, and are not known by name. */
  skippedTogether = 0;

  record(test: string, fate: Fate): void {
    if (WORSE.indexOf(fate) >= WORSE.indexOf(this.fates.get(test) ?? "unchecked")) this.fates.set(test, fate);
  }

  with(...fates: Fate[]): string[] {
    return [...this.fates.keys()].filter((test) => fates.includes(this.fates.get(test) ?? "unchecked"));
  }

  /** A fault accounts for the test that it struck, and for no other. `endings` says how tests that crashed or hung did. */
  reasons(endings: Map<string, string>): Reason[] {
    const unexcused = (tests: string[]): string[] => tests.filter((test) => !this.faulted.has(test));
    const told = (tests: string[]): string => someOf(tests, (test) => test + (endings.get(test) ?? ""));
    const say = (code: Reason["code"], tests: string[], what: string): Reason[] =>
      tests.length > 0 ? [{ code, message: `${plural(tests.length, "test")} ${what}: ${told(tests)}.` }] : [];
    const unchecked = this.with("unchecked");
    return [
      ...say("timed-out", this.with("hung"), "timed out"),
      ...say("crashed", unexcused(this.with("crashed")), "crashed"),
      ...say("program-failed", unexcused(this.with("failed").filter((test) => !this.allowed.has(test))), "failed"),
      ...say("reports-missing", unexcused([...this.flooded]), "had more reports than the print limit"),
      ...say("cut-short", unchecked, "went unchecked"),
      ...(this.unnamed > 0
        ? [{ code: "cut-short", message: `${plural(this.unnamed, "test")} never ran.` } as const]
        : []),
    ];
  }

  counts(): Pick<Suite, "passed" | "failed" | "skipped" | "unchecked"> {
    return {
      passed: this.with("passed").length,
      failed: this.with("failed", "crashed", "hung").length,
      skipped: this.with("skipped").length + this.skippedTogether,
      unchecked: this.with("unchecked").length + this.unnamed,
    };
  }

  /** `others` and `selection` are the framework's. */
  names(others: string[] | undefined, selection?: string): TestLists {
    const unfinished = this.with("failed", "crashed", "hung", "skipped", "unchecked");
    const uncleared = new Set([...unfinished, ...this.faulted, ...this.flooded, ...this.disabled]);
    const ran = this.with("passed", "failed", "crashed", "hung").sort();
    const lists = { uncleared: [...uncleared].slice(0, MOST_NAMES), ran: ran.slice(0, MOST_NAMES) };
    const groups = new Set(others?.length ? [...this.fates.keys()].flatMap(groupsOf) : []);
    const leftOut = others?.filter((name) => ![this.fates, groups, uncleared].some((set) => set.has(name))).sort();
    const room = Math.min(MOST_NAMES, Math.max(FEW_NAMES, LEFT_OUT_A_TEST * this.fates.size));
    if (leftOut && leftOut.length <= room && uncleared.size <= MOST_NAMES) return { ...lists, leftOut };
    const clean = this.with("passed").filter((test) => !uncleared.has(test));
    return {
      ...lists,
      only: clean.sort().slice(0, MOST_NAMES),
      selection: this.fates.size > MOST_NAMES ? undefined : leftOut ? this.digestOf(leftOut) : selection,
    };
  }

  /** Of the files that it took tests of, and of what it left out in those. The others change too often. */
  private digestOf(leftOut: string[]): string {
    const fileOf = (test: string): string => /^.*?\.py(?=::|$)/.exec(test)?.[0] ?? "";
    const files = new Set([...this.fates.keys()].map(fileOf));
    return hashOf(JSON.stringify([[...files].sort(), leftOut.filter((test) => files.has(fileOf(test)))]));
  }
}
