import { MOST_NAMES } from "../schema/suite";
import { copyOf } from "../text/lines";
import { hashOf } from "./roster";

const OMISSION =
  /Note: Google Test filter = (.*)|(Note: This is test shard )|\[ DISABLED \] (.{1,1000})|YOU HAVE (\d+) DISABLED TEST|(\[ {2}PASSED {2}\])/;

export const isDisabled = (test: string): boolean => /(^|[./])DISABLED_/.test(test);
/** A finding may have the name that it had before, or come from a run that took disabled tests too. */
export const namesOfDisabled = (test: string): string[] => [test, test.replaceAll("DISABLED_", "")];

/** Past so many, a log's filters are not told apart. */
const MOST_FILTERS = 1000;

/** What GoogleTest says of the tests that it does not run. */
export class GoogleOmissions {
  readonly filters = new Set<string>();
  isSharded = false;
  /** It names none before release 1.12, and none of a suite that has no other test. */
  readonly disabled = new Set<string>();
  private unnamed = 0;
  /** How many programs came to their ends. It counts its disabled tests last of all. */
  private ended = 0;

  get areDisabledNamed(): boolean {
    return this.ended > 0 && this.unnamed <= 0;
  }

  get areAllNamed(): boolean {
    return this.areDisabledNamed && this.filters.size === 0 && !this.isSharded;
  }

  /** The prefix takes a test out of a filter that chose it, and it is then neither named nor counted. */
  get mayEscape(): boolean {
    return [...this.filters].some((filter) => !/^\*?-/.test(filter));
  }

  /** As a suite's. It changes when a test is left out in any way, or a script ceases to start a program. */
  get selection(): string | undefined {
    const { filters, disabled, unnamed, ended } = this;
    if (this.isSharded || this.mayEscape || ended === 0 || filters.size >= MOST_FILTERS) return undefined;
    return hashOf(JSON.stringify([[...filters].sort(), [...disabled].sort(), unnamed, ended]));
  }

  read(line: string): void {
    const [, filter, shard, disabled, count, end] = OMISSION.exec(line) ?? [];
    if (filter !== undefined && this.filters.size < MOST_FILTERS) this.filters.add(copyOf(filter));
    this.isSharded ||= shard !== undefined;
    if (end !== undefined) this.ended++;
    this.unnamed += Number(count ?? 0);
    if (disabled === undefined || this.disabled.size >= MOST_NAMES) return;
    for (const name of namesOfDisabled(copyOf(disabled))) this.disabled.add(name);
    this.unnamed--;
  }
}
