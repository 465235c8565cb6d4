export type Outcome = "passed" | "failed" | "skipped";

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
  longestMs = 0;

  begin(test: string, worker = ""): Execution {
    const execution = { test, worker, start: ++this.clock, end: Infinity, startedAt: performance.now() };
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
