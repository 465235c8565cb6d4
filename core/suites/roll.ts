// What a log shows of its tests. It is all that is known where the agent has not followed them itself.
import { type FrameworkName, MOST_NAMES, type Outcome, type Suite } from "../schema/suite";
import { GoogleOmissions } from "./google-omissions";
import { hashOf } from "./roster";

/** Of a test that ran several times, as in each rank, the later of these counts. */
const WORSE: readonly (Outcome | undefined)[] = [undefined, "skipped", "passed", "failed"];

export type Counts = Record<Outcome | "deselected", number>;

class Part {
  readonly outcomes = new Map<string, Outcome>();
  /** What its summaries add up to. */
  counted?: Counts;

  named(wanted: Outcome): string[] {
    return [...this.outcomes].flatMap(([test, outcome]) => (outcome === wanted ? test : []));
  }

  count(wanted: Outcome): number {
    return this.outcomes.size > 0 ? this.named(wanted).length : Math.min(MOST_NAMES, this.counted?.[wanted] ?? 0);
  }

  nameless(wanted: Outcome): number {
    return Math.max(0, (this.counted?.[wanted] ?? 0) - this.named(wanted).length);
  }
}

export class Roll {
  readonly omissions = new GoogleOmissions();
  /** How many tests GoogleTest has announced and not begun. Undefined until it has spoken. */
  awaited?: number;
  /** Whether xdist ran pytest's tests. It does not count those that are deselected. */
  hasWorkers = false;
  private readonly parts = new Map<FrameworkName, Part>();

  private partOf(framework: FrameworkName): Part {
    const part = this.parts.get(framework) ?? new Part();
    this.parts.set(framework, part);
    return part;
  }

  record(framework: FrameworkName, test: string, outcome: Outcome): void {
    const own = this.partOf(framework).outcomes;
    const hasRoom = own.size <= MOST_NAMES || own.has(test);
    if (hasRoom && WORSE.indexOf(outcome) > WORSE.indexOf(own.get(test))) own.set(test, outcome);
  }

  count(framework: FrameworkName, fate: keyof Counts, count: number): void {
    (this.partOf(framework).counted ??= { passed: 0, failed: 0, skipped: 0, deselected: 0 })[fate] += count;
  }

  get suite(): Suite | undefined {
    if (this.awaited !== undefined) this.partOf("googletest");
    const [framework] = this.parts.has("ctest") ? (["ctest"] as const) : this.parts.keys();
    if (!framework) return undefined;
    const first = this.partOf(framework);
    const parts = [...this.parts.values()];
    const named = (wanted: Outcome): string[] => parts.flatMap((part) => part.named(wanted));
    const sum = (of: (part: Part) => number): number =>
      Math.min(
        MOST_NAMES,
        parts.reduce((total, part) => total + of(part), 0),
      );
    const [passed, failed, skipped] = [named("passed"), named("failed"), new Set(named("skipped"))];
    const { disabled } = this.omissions;
    const isCut = passed.length + failed.length + skipped.size + disabled.size > MOST_NAMES;
    const selections = [...this.selections(), ...(isCut ? [undefined] : [])];
    return {
      ...{ framework, passed: first.count("passed"), failed: first.count("failed"), skipped: first.count("skipped") },
      // ctest calls a program passed whose one test was skipped.
      ran: [...passed, ...failed].filter((test) => !skipped.has(test)).slice(0, MOST_NAMES),
      // A log need not say that the program failed, and a test that fails may not have come as far as its bug.
      leftOut: [...skipped, ...failed, ...disabled].slice(0, MOST_NAMES),
      only: selections.length > 0 ? passed.slice(0, MOST_NAMES) : undefined,
      selection: selections.length > 0 && selections.every(Boolean) ? hashOf(selections.join()) : undefined,
      nameless: {
        ran: sum((part) => part.nameless("passed") + part.nameless("failed")),
        omitted: sum((part) => part.nameless("skipped") + (part.counted?.deselected ?? 0)),
      },
    };
  }

  /** For each framework that may have tests of which the log has no word: what chose the others, if that shows. */
  private *selections(): Generator<string | undefined> {
    const { omissions, awaited } = this;
    if (awaited) yield undefined;
    else if (awaited === 0 && !omissions.areAllNamed) yield omissions.selection;
    // pytest prints nothing of a file that it ignores, nor of the neighbours of a test that its command names.
    const { outcomes, counted } = this.parts.get("pytest") ?? new Part();
    if (outcomes.size === 0) return;
    const heads = new Set([...outcomes.keys()].map((test) => test.split(/::|\[/, 2).join("::")));
    const files = new Set([...heads].map((head) => head.split("::")[0]));
    yield counted && !this.hasWorkers && heads.size > files.size ? [...files].sort().join() : undefined;
  }
}
