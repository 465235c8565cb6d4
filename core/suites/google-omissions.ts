import { MOST_NAMES } from "../schema/suite";
import { copyOf } from "../text/lines";

const OMISSION =
  /Note: Google Test filter = (.*)|(Note: This is test shard )|\[ DISABLED \] (.{1,1000})|YOU HAVE (\d+) DISABLED TEST|(\[ {2}PASSED {2}\])/;

export const isDisabled = (test: string): boolean => /(^|[./])DISABLED_/.test(test);
/** A finding may have the name that it had before, or come from a run that took disabled tests too. */
export const namesOfDisabled = (test: string): string[] => [test, test.replaceAll("DISABLED_", "")];

/** What GoogleTest says of the tests that it does not run. */
export class GoogleOmissions {
  readonly filters = new Set<string>();
  isSharded = false;
  /** It names none before release 1.12, and none of a suite that has no other test. */
  readonly disabled = new Set<string>();
  private unnamed = 0;
  private hasEnded = false;

  /** It counts them last of all. */
  get areDisabledNamed(): boolean {
    return this.hasEnded && this.unnamed <= 0;
  }

  read(line: string): void {
    const [, filter, shard, disabled, count, end] = OMISSION.exec(line) ?? [];
    // A second filter shows as well as any more that they are not all the command's.
    if (filter !== undefined && this.filters.size < 2) this.filters.add(copyOf(filter));
    this.isSharded ||= shard !== undefined;
    this.hasEnded ||= end !== undefined;
    this.unnamed += Number(count ?? 0);
    if (disabled === undefined || this.disabled.size >= MOST_NAMES) return;
    for (const name of namesOfDisabled(copyOf(disabled))) this.disabled.add(name);
    this.unnamed--;
  }
}
