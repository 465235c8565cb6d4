import type { Target } from "../run-target";
import type { Naming } from "../scope/target-name";

/** How a target says that it passed, failed or was skipped, where that is more than an exit status of 0. */
export interface Expectation {
  willFail?: boolean;
  skipCode?: number;
  /** Patterns for its output. With any `pass`, the exit status does not count. */
  pass?: RegExp[];
  fail?: RegExp[];
  skip?: RegExp[];
}

/** A target of a list, with what decides when and where it may run. Its name is unique in the list. */
export interface ListedTarget extends Naming, Pick<Target, "command" | "env"> {
  cwd: string;
  /** Its own limit. 0 is none. */
  timeoutMs?: number;
  /** Once its output matches one of the patterns, it has this long from then. */
  limitAfter?: { patterns: RegExp[]; timeoutMs: number };
  gpus?: number;
  /** Runs alone, with all the GPUs unless it says how many. */
  serial?: boolean;
  /** No two targets that name the same lock run at once. */
  locks?: string[];
  /** The targets that have to end first. */
  after?: string[];
  /** Those of `after` that also have to pass. */
  needs?: string[];
  requiredFiles?: string[];
  expectation?: Expectation;
  /** It sets up or cleans up for others, so it need not use the GPU. */
  isFixture?: boolean;
  disabled?: boolean;
}
