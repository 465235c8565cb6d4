// The one question: at this revision, was this finding seen, ruled out, or not checked?
import { groupBy, joined } from "../base/group";
import { type Attempt, attemptsOf, stemOf } from "./attempts";
import { type Nature, needsOf } from "./needs";
import { type Run, shardOf } from "./run";
import { covers, isSameTarget, type Scope } from "./scope";
import { clearsTestsOf, peersOf, takesTestsOf, type Witness } from "./witness";

export type Answer = "seen" | "ruled-out" | "not-checked";

/** A finding and the runs that saw it. Findings that were merged are judged together, as members of one. */
export interface Member extends Nature {
  /** They stand in for the tool of a log that has several, and so names none. */
  tools: string[];
  runIds: number[];
  /** By a run's id, the tests in which that run saw it, if it names any. */
  tests?: Record<number, string[] | undefined> | null;
}

/** What it takes to rule out what one run saw. */
export interface Sighting extends Nature {
  run: Run;
  scope: Scope;
  /** Whether its tests may be dealt to any shard: the run was of the whole target, or several shards ran that. */
  roams: boolean;
  /** How many ranks' logs were imported with the run's. */
  logs: number;
  /** The run itself, and any others that it stands for. */
  witnesses: Witness[];
  /** Otherwise its own tests are enough, whatever becomes of the others. */
  needsWholeRun: boolean;
}

/** The runs of one revision. A check is those of one scope: its ranks, shards and retries. */
export class Checks<R extends Run = Run> {
  private readonly byTarget: Map<string, R[]>;
  private readonly byFormerTarget: Map<string | null, R[]>;
  private byId?: Map<number, R>;
  private readonly attempts = new Map<string, Attempt<R>[]>();
  private readonly alike = new Map<string, Attempt<R>[]>();

  constructor(readonly runs: R[]) {
    this.byTarget = groupBy(runs, ({ target }) => target);
    this.byFormerTarget = groupBy(runs, ({ formerTarget }) => formerTarget);
  }

  get targets(): string[] {
    return [...this.byTarget.keys()];
  }

  /** With `tool`, those that were or may have been under it. */
  attemptsAt(target: string, tool?: string | null): Attempt<R>[] {
    let attempts = this.attempts.get(target);
    if (!attempts) this.attempts.set(target, (attempts = attemptsOf(this.byTarget.get(target) ?? [])));
    return tool === undefined ? attempts : attempts.filter(({ lead }) => (lead.tool ?? tool) === tool);
  }

  /** The attempts at the target and tool of this scope, whatever else they differ in. */
  private attemptsLike(scope: Scope): Attempt<R>[] {
    const key = `${scope.tool} ${scope.narrowing === null}\0${scope.program}\0${scope.target}`;
    let alike = this.alike.get(key);
    if (!alike) this.alike.set(key, (alike = this.findLike(scope)));
    return alike;
  }

  private findLike(scope: Scope): Attempt<R>[] {
    const heirs = this.byFormerTarget.get(scope.target)?.map(({ target }) => target) ?? [];
    const targets = [...new Set([scope.target, ...heirs])];
    return joined(targets.map((target) => this.attemptsAt(target, scope.tool))).filter(({ lead }) =>
      isSameTarget(lead, scope),
    );
  }

  sightingBy(run: R, { kind, hostEnd, tests: byRun }: Nature & Pick<Member, "tests">, tool = run.tool): Sighting {
    const scope = tool === run.tool ? run : { ...run, tool };
    const attempts = this.attemptsLike(scope);
    const beside = attempts.find(({ runs }) => runs.includes(run))?.runs ?? [];
    const roams = run.shardCount === null || attempts.some(({ lead }) => shardOf(lead) !== shardOf(run));
    const logs = new Set(beside.flatMap((other) => (stemOf(other) === stemOf(run) ? other.logName : []))).size;
    const tests = byRun?.[run.id] ?? [];
    const needsWholeRun = tests.length === 0 || isToldAtExit(kind, tool);
    return { kind, hostEnd, run, scope, roams, logs, witnesses: [{ run, tests, attempts }], needsWholeRun };
  }

  /** What these runs of the revision saw of one member. */
  sightingsBy(runs: R[], member: Member): Sighting[] {
    return runs.flatMap((run) =>
      (run.tool === null ? member.tools : [run.tool]).map((tool) => this.sightingBy(run, member, tool)),
    );
  }

  /** Those of these runs that are of this revision. */
  among(runIds: number[]): R[] {
    this.byId ??= new Map(this.runs.map((run) => [run.id, run]));
    return runIds.flatMap((id) => this.byId?.get(id) ?? []);
  }

  sightingsOf(members: Member[]): Sighting[] {
    return members.flatMap((member) => this.sightingsBy(this.among(member.runIds), member));
  }

  /** The attempts that saw the finding in the sighting's scope, or in a wider one. `saw` holds the ids of its runs. */
  hits(sighting: Sighting, saw: ReadonlySet<number>): Attempt<R>[] {
    const isThere = ({ lead, runs }: Attempt): boolean =>
      runs.includes(sighting.run) || covers(lead, sighting.scope, sighting);
    return this.attemptsLike(sighting.scope).filter((attempt) => sawIt(attempt, saw) && isThere(attempt));
  }

  /** The attempts that ran the sighting's tests, could have seen the finding, and did not. */
  misses(sighting: Sighting, saw: ReadonlySet<number>): Attempt<R>[] {
    // Without the filter, a shard may have seen it in a test that the filter leaves out.
    const there = this.hits(sighting, saw).flatMap(({ lead }): Run[] =>
      lead.filtered || !sighting.scope.filtered ? [lead] : [],
    );
    const shards = [null, ...(there.length > 0 || sighting.roams ? there : [sighting.run]).map(shardOf)];
    return this.attemptsLike(sighting.scope).filter(
      (attempt) => shards.includes(shardOf(attempt.lead)) && !sawIt(attempt, saw) && answersAlone(attempt, sighting),
    );
  }

  /** The whole checks that could have seen what the sighting saw, each told by one of its runs. */
  wholeChecks(sighting: Sighting): R[] {
    const byCount = groupBy(this.attemptsLike(sighting.scope), ({ lead }) => lead.shardCount);
    return [...byCount].flatMap(([count, attempts]) =>
      (count === null
        ? attempts.filter((attempt) => answersAlone(attempt, sighting))
        : this.inAllShards(count, attempts, sighting)
      ).map(({ lead }) => lead),
    );
  }

  /** Tests move between shards as others are added, so no shard answers alone. It is whole as often as each of them is. */
  private inAllShards(count: number, attempts: Attempt<R>[], sighting: Sighting): Attempt<R>[] {
    const { run, scope, roams, witnesses } = sighting;
    const reported = this.runs.filter(({ tool, shardCount }) => tool === scope.tool && shardCount === count);
    const shards = [...groupBy(attempts, ({ lead }) => lead.shardIndex)];
    if (new Set(reported.map(({ shardIndex }) => shardIndex)).size < count) return [];
    if (roams && shards.length < count) return [];
    // Shards land on whatever node is free, so only those that saw the finding or take its tests need its kind of GPU.
    const stays = count === run.shardCount && shards.some(([index]) => index === run.shardIndex);
    const anywhere = { ...sighting, scope: { ...scope, gpu: null } };
    const isElsewhere = (index: number | null): boolean =>
      stays && witnesses.every(({ run }) => run.shardIndex !== index);
    const able = shards.map(([index, own]) =>
      own.filter((attempt) => couldSee(attempt, isElsewhere(index) ? anywhere : sighting)),
    );
    const onItsGpu = able.flat().filter(({ lead }) => (scope.gpu ?? lead.gpu) === lead.gpu);
    // One on another GPU does not answer for a test, and may still tell that it is not gone.
    if ([onItsGpu, able.flat()].some((some) => !tookItsTests(some, sighting))) return [];
    return able.reduce((fewest, own) => (own.length < fewest.length ? own : fewest));
  }

  /** Of an earlier sighting's tests, those that this revision has neither checked nor seen it in `again`. */
  stillOwed(earlier: Sighting, again: Witness[]): Witness[] {
    return earlier.witnesses.flatMap((witness) => {
      const { run, tests } = witness;
      const launches = this.attemptsLike(earlier.scope).map(({ runs }) => runs);
      if (tests.length === 0) {
        return again.some((other) => other.tests.length === 0) || takesTestsOf(launches, witness) ? [] : witness;
      }
      const peers = peersOf(joined(launches), run);
      const seen = new Set(joined(again.map((other) => (peers.includes(other.run) ? other.tests : []))));
      const isChecked = (test: string): boolean =>
        this.wholeChecks({ ...earlier, witnesses: [{ ...witness, tests: [test] }] }).length > 0;
      const owed = tests.filter((test) => !seen.has(test) && !isChecked(test));
      return owed.length > 0 ? { ...witness, tests: owed } : [];
    });
  }

  /** Seen wins. Otherwise each of the finding's sightings elsewhere needs a whole check here. */
  answer(members: Member[], elsewhere: Sighting[]): Answer {
    if (members.some(({ runIds }) => this.among(runIds).length > 0)) return "seen";
    const isRuledOut = elsewhere.length > 0 && elsewhere.every((sighting) => this.wholeChecks(sighting).length > 0);
    return isRuledOut ? "ruled-out" : "not-checked";
  }
}

const sawIt = ({ runs }: Attempt, saw: ReadonlySet<number>): boolean => runs.some(({ id }) => saw.has(id));

/** Tells apart the sightings that a check has to cover one by one. */
export function keyOf(sighting: Sighting): string {
  const { target, tool, gpu, narrowing, program, settings, filtered } = sighting.scope;
  const narrowed = narrowing ? Object.entries(narrowing).sort() : { program, settings: filtered && settings };
  const needs = needsOf(sighting.scope, sighting).map(({ setting, words }) => [setting, words]);
  return JSON.stringify([sighting.kind, target, tool, gpu, narrowed, needs, ranksOf(sighting)]);
}

/** How many ranks ran, or how many ranks' logs were imported, when it was seen. */
export const ranksOf = ({ run, logs }: Sighting): number => Math.max(run.rankCount ?? 1, logs);

/** Leaks and some of CuSan's races are told at exit, which a process that a later test ends does not reach. */
const isToldAtExit = (kind: string, tool: string | null): boolean => kind.endsWith("leak") || tool === "cusan";

function ranItsTests({ runs, absent, whole }: Attempt, { witnesses, needsWholeRun }: Sighting): boolean {
  const isEnough = whole || (!needsWholeRun && absent.length === 0 && runs.every(({ suite }) => suite?.uncleared));
  return isEnough && witnesses.every((witness) => clearsTestsOf(runs, witness));
}

function couldSee(attempt: Attempt, sighting: Sighting): boolean {
  const { lead, runs } = attempt;
  if (!ranItsTests(attempt, sighting) || lead.modified || !covers(lead, sighting.scope, sighting)) return false;
  // Fewer ranks do not answer for more, nor one rank's log for the others'.
  return lead.logName === null
    ? (lead.rankCount ?? 1) >= (sighting.run.rankCount ?? 1)
    : runs.length >= ranksOf(sighting);
}

function tookItsTests(attempts: Attempt[], { witnesses }: Sighting): boolean {
  const launches = attempts.map(({ runs }) => runs);
  return witnesses.every((witness) => takesTestsOf(launches, witness));
}

const answersAlone = (attempt: Attempt, sighting: Sighting): boolean =>
  couldSee(attempt, sighting) && tookItsTests([attempt], sighting);
