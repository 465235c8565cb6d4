// Says which test a report came from. When it was written is only a clue: a kernel reports as it ends, which may be
// tests after its launch, and compute-sanitizer prints from a process of its own.
import { groupBy } from "@/core/base/group";
import { bodyOfTest, testOfBody } from "@/core/suites/on-stack";
import type { Occurrence } from "./occurrences";
import type { Execution, Timeline } from "./timeline";

export interface Tried {
  /** Of the sites that it saw. */
  keys: ReadonlySet<string>;
  /** Whether one of its tests may have hidden the others, as by a crash. */
  isCutShort: boolean;
}

/** Runs only these tests. Undefined if that is not to be had. */
export type Trial = (tests: string[]) => Promise<Tried | undefined>;

interface Told {
  found: string[];
  /** Whether the report is known to come from a test at all. */
  isSure: boolean;
}

const namesOf = (executions: Execution[]): string[] => [...new Set(executions.map(({ test }) => test))];

export class Attribution {
  /** Made only for a launch that has reports. */
  private byBody?: Map<string | undefined, Execution[]>;
  private readonly results: ReadonlySet<string>[] = [];

  constructor(
    private readonly timeline: Timeline,
    private readonly trial: Trial,
  ) {}

  /** The tests of each. Empty for a report from outside the tests, and for one whose test cannot be told. */
  async testsOfAll(occurrences: Occurrence[]): Promise<Map<Occurrence, string[]>> {
    // Trials go first to what decides where to start again, and then to each site in turn.
    const firsts = new Set(new Map(occurrences.toReversed().map((one) => [one.key, one])).values());
    const rankOf = (one: Occurrence): number => (one.isLast ? 0 : firsts.has(one) ? 1 : 2);
    const told = new Map<Occurrence, Told>();
    for (const one of occurrences.toSorted((a, b) => rankOf(a) - rankOf(b))) told.set(one, await this.testsOf(one));
    const tests = new Map<Occurrence, string[]>();
    for (const [one, { found, isSure }] of told) {
      tests.set(one, found.length === 0 || isSure || !(await this.comesWithNoTest(one.key)) ? found : []);
    }
    return tests;
  }

  private async testsOf({ key, bodies, from, to, isPrompt }: Occurrence): Promise<Told> {
    const { executions, clock, running } = this.timeline;
    const byBody = (this.byBody ??= groupBy(executions, ({ test }) => bodyOfTest(test)));
    const onStack = bodies.map((body) => byBody.get(body)).find(Boolean);
    // A script or ctest may start GoogleTest beside pytest, whose tests alone have workers.
    const stranger =
      executions[0]?.worker && bodies.map((body) => !body.includes("::") && testOfBody(body)).find(Boolean);
    if (stranger) return { found: [stranger], isSure: true };
    const begun = (onStack ?? executions).filter(({ start }) => start <= to);
    const isSure = onStack !== undefined;
    if (namesOf(begun).length === 1 && (onStack || namesOf(executions).length === 1)) {
      return { found: namesOf(begun), isSure };
    }
    const during = namesOf(begun.filter(({ end }) => end > from));
    const isAtAnEnd = !onStack && (from <= 1 || (to >= clock && running.size === 0));
    if (isPrompt && during.length === 1 && !isAtAnEnd) return { found: during, isSure: true };
    // Every half of the tests would show it.
    if (!onStack && during.length > 2 && (await this.comesWithNoTest(key))) return { found: [], isSure };

    const earlier = namesOf(begun).filter((test) => !during.includes(test));
    let found = await this.search(key, during);
    for (let step = 1; found?.length === 0 && earlier.length > 0; step *= 4) {
      found = await this.search(key, earlier.splice(-step));
    }
    // With no trial to say more, the stack and the time have to agree.
    return { found: found?.length ? found : onStack && during.length === 1 ? during : [], isSure };
  }

  /** Whether the program shows the site before or after its tests. Any trial that lacked it says that it does not. */
  private async comesWithNoTest(key: string): Promise<boolean> {
    return this.results.every((seen) => seen.has(key)) && ((await this.try([]))?.keys.has(key) ?? false);
  }

  private async try(tests: string[]): ReturnType<Trial> {
    const seen = await this.trial(tests);
    if (seen) this.results.push(seen.keys);
    return seen;
  }

  /** Those of the tests that show the site when they run alone. Undefined if the trials ran out before any did. */
  private async search(key: string, tests: string[]): Promise<string[] | undefined> {
    if (tests.length === 0) return [];
    if (tests.length !== 2) {
      const seen = await this.try(tests);
      if (!seen) return undefined;
      if (!seen.keys.has(key) && (!seen.isCutShort || tests.length === 1)) return [];
      if (tests.length === 1) return tests;
    }
    const half = tests.length >> 1;
    const [first, second] = [await this.search(key, tests.slice(0, half)), await this.search(key, tests.slice(half))];
    return first?.length ? [...first, ...(second ?? [])] : second;
  }
}
