// What a log shows of its tests. It is all that is known where the agent has not followed them itself.
import { type FrameworkName, MOST_NAMES, type Outcome, type Suite } from "../schema/suite";
import { GoogleOmissions } from "./google-omissions";

/** Of a test that ran several times, as in each rank, the later of these counts. */
const WORSE: readonly (Outcome | undefined)[] = [undefined, "skipped", "passed", "failed"];

export class Roll {
  readonly omissions = new GoogleOmissions();
  /** How many tests GoogleTest has announced and not begun. Undefined until it has spoken. */
  awaited?: number;
  private readonly outcomes = new Map<FrameworkName, Map<string, Outcome>>();

  record(framework: FrameworkName, test: string, outcome: Outcome): void {
    const own = this.outcomes.get(framework) ?? new Map<string, Outcome>();
    this.outcomes.set(framework, own);
    const hasRoom = own.size <= MOST_NAMES || own.has(test);
    if (hasRoom && WORSE.indexOf(outcome) > WORSE.indexOf(own.get(test))) own.set(test, outcome);
  }

  get suite(): Suite | undefined {
    const [framework = this.awaited === undefined ? undefined : "googletest"] = this.outcomes.keys();
    if (!framework) return undefined;
    const { filters, isSharded, disabled, areDisabledNamed } = this.omissions;
    const all = [...this.outcomes.values()].flatMap((own) => [...own]);
    const named = (wanted: Outcome): string[] => all.flatMap(([test, outcome]) => (outcome === wanted ? test : []));
    const count = (wanted: Outcome): number =>
      [...(this.outcomes.get(framework)?.values() ?? [])].filter((outcome) => outcome === wanted).length;
    // A log need not say that the program failed, and a test that fails may not have come as far as its bug.
    const leftOut = [...named("skipped"), ...named("failed"), ...disabled];
    const hasLeftSome = filters.size > 0 || isSharded || !areDisabledNamed || (this.awaited ?? 0) > 0;
    // pytest prints nothing of a file that it ignores.
    const mayHaveMore = this.outcomes.has("pytest") || (this.awaited !== undefined && hasLeftSome);
    const isCut = all.length + disabled.size > MOST_NAMES;
    return {
      ...{ framework, passed: count("passed"), failed: count("failed"), skipped: count("skipped") },
      leftOut: leftOut.slice(0, MOST_NAMES),
      only: mayHaveMore || isCut ? named("passed").slice(0, MOST_NAMES) : undefined,
    };
  }
}
