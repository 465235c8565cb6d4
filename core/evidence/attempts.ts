// Sorts the runs of one target at one revision into attempts: ranks go together, and a retry stands apart.
import { append, groupBy } from "../base/group";
import { byStart, isWhole, type Run, shardOf, startsAfter } from "./run";

/** One launch of a scope, or of one shard of it. */
export interface Attempt<R extends Run = Run> {
  /** A run that has the scope which they share. */
  lead: R;
  runs: R[];
  /** The ranks that have not reported. */
  absent: number[];
  /** Whether it checked all of its scope, in every rank. */
  whole: boolean;
  /** Those of its runs that no later attempt has done again. */
  standing: R[];
}

export function attemptsOf<R extends Run>(runs: R[]): Attempt<R>[] {
  if (runs.length === 1) return [attemptOf(runs)];
  return bySetup(runs).flatMap((alike) => {
    const launches = [...groupBy(alike, shardOf).values()].flatMap(launchesOf);
    const attempts = launches.map(attemptOf);
    for (const attempt of attempts) {
      attempt.standing = attempt.runs.filter((run) => !attempts.some((later) => redoes(later, attempt, run)));
    }
    const broken = attempts.filter(({ standing }) => !standing.every(isWhole));
    return attempts.map((attempt) =>
      broken.some((other) => lacksRankOf(attempt, other)) ? { ...attempt, whole: false } : attempt,
    );
  });
}

function attemptOf<R extends Run>(runs: R[]): Attempt<R> {
  const lead = runs.find(isWhole) ?? runs.reduce((best, run) => (unknownsOf(run) < unknownsOf(best) ? run : best));
  const present = new Set(runs.map(({ rankIndex }) => rankIndex));
  const absent = Array.from({ length: lead.rankCount ?? 0 }, (_, index) => index).filter((rank) => !present.has(rank));
  return { lead, runs, absent, whole: absent.length === 0 && runs.every(isWhole), standing: runs };
}

const unknownsOf = (run: Run): number => setupOf(run).filter((part) => part === null).length;

/** Settings count, or a plain run would pass for a retry of one with --leak-check. */
function setupOf({ tool, gpu, toolkit, settings, narrowing, filtered, modified }: Run): (string | boolean | null)[] {
  const flags = Object.entries({ ...settings, ...narrowing }).sort();
  return [tool, gpu, toolkit, flags.length > 0 || filtered ? JSON.stringify([flags, filtered]) : null, modified];
}

/** A run that broke off may not have learned its tool, GPU or settings. It counts against each setup that it may be of. */
function bySetup<R extends Run>(runs: R[]): R[][] {
  const groups = [...groupBy(runs, (run) => JSON.stringify(setupOf(run))).values()].map((own) => ({
    setup: setupOf(own[0] as R),
    own,
  }));
  const isVaguer = (a: (typeof groups)[number], b: typeof a): boolean =>
    a !== b && a.setup.every((part, index) => part === null || part === b.setup[index]);
  return groups.flatMap((group) => {
    const isAdopted = groups.some((other) => isVaguer(group, other));
    const own = isAdopted ? group.own.filter(isWhole) : group.own;
    const adopted = groups.flatMap((other) => (isVaguer(other, group) ? other.own.filter((run) => !isWhole(run)) : []));
    return own.length > 0 ? [[...own, ...adopted].sort(byStart)] : [];
  });
}

function launchesOf<R extends Run>(runs: R[]): R[][] {
  return [...groupBy(runs, ({ rankCount }) => rankCount)].flatMap(([count, alike]) =>
    count === null ? byOverlap(alike) : byRank(alike),
  );
}

/** The runs of one upload are one launch, and so are runs that overlap in time, each with an agent of its own. */
function byOverlap<R extends Run>(runs: R[]): R[][] {
  const launches: R[][] = [];
  for (const run of runs) {
    const joined = launches.findLast((launch) =>
      launch.some((other) => other.uploadId === run.uploadId || !startsAfter(run, other)),
    );
    if (joined) joined.push(run);
    else launches.push([run]);
  }
  return launches;
}

/** Nodes' clocks differ, so the last launch is each rank's last run, whenever those started. */
function byRank<R extends Run>(runs: R[]): R[][] {
  const launches = new Map<number, R[]>();
  for (const own of groupBy(runs, ({ rankIndex }) => rankIndex).values()) {
    own.forEach((run, index) => append(launches, own.length - index, run));
  }
  return [...launches.values()];
}

/** The logs of ranks differ only in a number, as rank0.log and rank1.log do. */
export const stemOf = ({ logName }: Run): string | undefined => logName?.replace(/\d+/g, "0");

const hasLog = ({ runs }: Attempt, { logName }: Run): boolean => runs.some((run) => run.logName === logName);

function redoes(later: Attempt, attempt: Attempt, run: Run): boolean {
  const { lead, runs } = later;
  if (later === attempt || (lead.shardCount === run.shardCount && lead.shardIndex !== run.shardIndex)) return false;
  if (lead.rankCount !== run.rankCount) return false;
  if (run.rankCount !== null) {
    return runs.some((other) => other.rankIndex === run.rankIndex && byStart(other, run) > 0);
  }
  if (!runs.every((other) => startsAfter(other, run))) return false;
  if (run.logName === null || hasLog(later, run)) return true;
  // Ranks' logs that are imported one at a time are no retries of each other.
  return attempt.runs.length > 1 ? runs.length >= attempt.runs.length : stemOf(lead) !== stemOf(run);
}

/** Whether `broken` has the cut log of a rank that `attempt` was imported without. */
function lacksRankOf(attempt: Attempt, broken: Attempt): boolean {
  const isKin = broken.runs.some((run) => run.logName !== null && stemOf(run) === stemOf(attempt.lead));
  return isKin && broken.standing.some((run) => !isWhole(run) && !hasLog(attempt, run));
}
