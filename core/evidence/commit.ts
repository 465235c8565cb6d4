// Which of a commit's runs speak for it, and what it still owes: for a pull request, and for a report of a branch.
import { z } from "zod";
import { groupBy } from "../base/group";
import { EMPTY_SHARD, runSchema } from "../schema/upload";
import { TOOLS } from "../schema/vocabulary";
import { Checks } from "./checks";
import type { Run } from "./run";
import { isAsWide, isSameTarget, type Scope } from "./scope";

/** Shards of a tool, or ranks of one target's launch, that have not reported. */
export interface Missing {
  tool: string | null;
  /** Set when these are ranks: their target. */
  ranksOf?: string;
  indexes: number[];
  count: number;
}

/** A retry answers for how an earlier run ended. What that run saw is for the caller to keep. */
export function standingRuns<R extends Run>(runs: R[]): { runs: R[]; missing: Missing[] } {
  const checks = new Checks(runs);
  const attempts = checks.targets.flatMap((target) => checks.attemptsAt(target));
  // A run that broke off early may be part of several attempts, and a retry of any of them answers for it.
  const redone = new Set(attempts.flatMap(({ runs, standing }) => runs.filter((run) => !standing.includes(run))));
  const standing = runs.filter((run) => !redone.has(run));
  const ranks = attempts
    .filter((attempt) => attempt.absent.length > 0 && attempt.standing.length > 0)
    .map(({ lead, absent }) => ({
      tool: lead.tool,
      ranksOf: lead.target,
      indexes: absent,
      count: lead.rankCount ?? 0,
    }));
  const missing = [...missingShards(standing.filter(({ modified }) => !modified)), ...ranks];
  return { runs: standing.filter(({ target }) => target !== EMPTY_SHARD), missing };
}

/** Each tool that ran in shards has to have run in all of them. A log that names no tool may be any tool's. */
function missingShards(runs: Run[]): Missing[] {
  const sets = new Map<string, { tool: string | null; count: number }>();
  for (const { tool, shardCount: count } of runs) if (count !== null) sets.set(`${tool} ${count}`, { tool, count });
  const all = [...sets.values()];
  return all
    .filter(({ tool, count }) => tool !== null || !all.some((other) => other.count === count && other.tool !== null))
    .map(({ tool, count }) => {
      const arrived = runs.filter((run) => run.shardCount === count && (run.tool === null || run.tool === tool));
      const present = new Set(arrived.map(({ shardIndex }) => shardIndex));
      const indexes = Array.from({ length: count }, (_, i) => i + 1).filter((index) => !present.has(index));
      return { tool, count, indexes };
    })
    .filter(({ indexes }) => indexes.length > 0);
}

const MAX_REQUIRED = 1000;

/** The checks that a project requires of each pull request. With no `gpu`, any will do. */
export const requiredChecksSchema = z
  .array(
    z.strictObject({
      target: runSchema.shape.target,
      tool: z.enum(TOOLS),
      gpu: z.string().min(1).max(500).nullable().default(null),
    }),
  )
  .max(MAX_REQUIRED);

export type RequiredCheck = z.output<typeof requiredChecksSchema>[number];

export interface CheckName {
  target: string;
  tool: string | null;
  gpu: string | null;
  filtered: boolean;
  required: boolean;
}

/**
 * The checks that a commit has had, and those that it lacks: the required ones, and the `usual` ones of the default
 * branch. A filter meets a requirement only if the default branch runs with that filter too.
 */
export function listChecks(
  runs: Run[],
  usual: Scope[],
  required: RequiredCheck[],
): Record<"had" | "lacking", CheckName[]> {
  const own = runs.filter(({ modified }) => !modified);
  const [ownAt, usualAt] = [byTarget(own), byTarget(usual)];
  const isUsual = (run: Run): boolean => usualAt(run.target).some((scope) => isAsWide(run, { ...scope, gpu: null }));
  const meets = (run: Run, check: RequiredCheck): boolean => isNamedBy(run, check) && (!run.filtered || isUsual(run));
  const unmet = required.filter((check) => !ownAt(check.target).some((run) => meets(run, check)));
  const absent = usual.filter(
    (scope) =>
      !unmet.some((check) => isNamedBy(scope, check)) &&
      !ownAt(scope.target).some((run) => isSameTarget(run, scope) && isAsWide(run, scope)),
  );
  return {
    had: distinct(
      own.map((run) =>
        nameOf(
          run,
          required.some((check) => meets(run, check)),
        ),
      ),
    ),
    lacking: distinct([
      ...unmet.map((check) => ({ ...check, filtered: false, required: true })),
      ...absent.map((scope) => nameOf(scope, false)),
    ]),
  };
}

/** Whether a commit may yet turn out otherwise than its runs so far say. */
export function isOwed({
  had,
  lacking = [],
  missing,
}: {
  had?: CheckName[];
  lacking?: CheckName[];
  missing: Missing[];
}): boolean {
  return had?.length === 0 || missing.length > 0 || lacking.some(({ required }) => required);
}

function byTarget<S extends Scope>(scopes: S[]): (target: string) => S[] {
  const [named, formerly] = [groupBy(scopes, (scope) => scope.target), groupBy(scopes, (scope) => scope.formerTarget)];
  return (target) => [...(named.get(target) ?? []), ...(formerly.get(target) ?? [])];
}

const isNamedBy = (scope: Scope, { target, tool, gpu }: RequiredCheck): boolean =>
  scope.target === target && scope.tool === tool && (gpu === null || scope.gpu === gpu);

const nameOf = ({ target, tool, gpu, filtered }: Scope, required: boolean): CheckName => ({
  target,
  tool,
  gpu,
  filtered,
  required,
});

function distinct(names: CheckName[]): CheckName[] {
  const keyOf = ({ required, target, tool, gpu, filtered }: CheckName): string =>
    JSON.stringify([!required, target, tool, gpu, filtered]);
  return [...new Map(names.map((name) => [keyOf(name), name]))]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, name]) => name);
}
