import type { Outcome } from "@/core/schema/suite";

/** One time that a test ran. `start` and `end` are readings of its timeline's clock. */
export interface Execution {
  test: string;
  /** The process that ran it, where a suite has several and says which. */
  worker: string;
  start: number;
  /** Infinity while it runs, and for good if its process ended first. */
  end: number;
  outcome?: Outcome;
  startedAt: number;
}

/** A time when no test runs and the program has more to do, as while it sets up or tears down a fixture. */
export interface Interval {
  startedAt: number;
  /** How the names of the tests that it is setting up for begin. */
  prepares?: string;
}

/** What goes wrong in an interval counts as a test of this name. */
export const BETWEEN_TESTS = "(a set-up or tear-down)";

/** The order in which one launch began and ended its tests. */
export class Timeline {
  /** Counts the starts and ends so far. */
  clock = 0;
  readonly executions: Execution[] = [];
  readonly running = new Set<Execution>();
  /** The tests that it has, and was told not to run, under the names that they had before. */
  readonly disabled = new Set<string>();
  /** How many tests it has said that it will run. */
  announced = 0;
  /** How many it has skipped with no word of each. */
  skippedTogether = 0;
  /** Whether it has said that it has no test to run. */
  isEmpty = false;
  interval?: Interval;
  longestMs = 0;

  get isSuite(): boolean {
    return this.clock > 0 || this.announced > 0 || this.skippedTogether > 0;
  }

  begin(test: string, worker = ""): Execution {
    const execution = { test, worker, start: ++this.clock, end: Infinity, startedAt: performance.now() };
    this.interval = undefined;
    this.executions.push(execution);
    this.running.add(execution);
    return execution;
  }

  finish(test: string, outcome: Outcome, worker = ""): void {
    const execution = [...this.running].find((each) => each.test === test && each.worker === worker);
    if (!execution) return;
    this.running.delete(execution);
    Object.assign(execution, { end: ++this.clock, outcome });
    this.longestMs = Math.max(this.longestMs, performance.now() - execution.startedAt);
  }

  /** Takes back a start that was only inferred. */
  forget(execution: Execution): void {
    if (this.running.delete(execution)) this.executions.splice(this.executions.lastIndexOf(execution), 1);
  }
}
