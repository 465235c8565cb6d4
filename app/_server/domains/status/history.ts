// Reads what core/evidence judges a finding by.
import { groupBy } from "@/core/base/group";
import type { Member } from "@/core/evidence/checks";
import { draftRevision, type PlacedRun } from "@/core/evidence/history";
import type { Retirement, Span } from "@/core/evidence/judge";
import { natureOf } from "@/core/evidence/needs";
import type { Kind } from "@/core/schema/kinds";
import type { Access } from "@/core/schema/report";
import type { Status } from "@/core/schema/vocabulary";
import { Prisma, type Transaction } from "@/app/_server/platform/db";
import { forEachPaced } from "@/app/_server/platform/pace";
import { readTestLists } from "../runs/test-lists";
import { type LoadedRun, loadRuns, MODIFIED } from "./runs";

/** A finding, with those merged into it. */
export interface Family {
  id: number;
  status: Status;
  fixedAt: Date | null;
  onDefaultBranch: boolean;
  spans: Span[] | null;
  targets: string[];
  members: Member[];
}

/** The ids of a finding and of those merged into it, as a subquery. */
export const familyOf = (id: number): Prisma.Sql =>
  Prisma.sql`(SELECT id FROM findings WHERE id = ${id} OR merged_into_id = ${id})`;

type Row = Omit<Family, "members"> & {
  members: { kind: Kind; accesses: Access[] | null; tools: string[]; tests: Member["tests"]; runIds: number[] }[];
};

/** With `runIds`, their members tell only of those runs. */
export async function loadFamilies(tx: Transaction, ids: number[], runIds?: number[]): Promise<Family[]> {
  const among = runIds ? Prisma.sql`AND run_id = ANY(${runIds}::int[])` : Prisma.empty;
  const rows = await tx.$queryRaw<Row[]>`
    SELECT f.id, f.status, f.fixed_at AS "fixedAt", f.on_default_branch AS "onDefaultBranch", f.spans, f.targets, (
      SELECT json_agg(json_build_object('kind', m.kind, 'tools', m.tools,
        'tests', (SELECT json_object_agg(run_id, tests) FROM sightings
          WHERE m.tests <> '{}' AND finding_id = m.id AND tests <> '{}' ${among}),
        'accesses', (SELECT sites -> 0 -> 'report' -> 'accesses' FROM sightings
          WHERE m.kind = 'host-race' AND finding_id = m.id AND run_id = m.shown_run_id),
        'runIds', ARRAY(SELECT run_id FROM sightings WHERE finding_id = m.id ${among} ORDER BY run_id)) ORDER BY m.id)
      FROM findings m WHERE m.id = f.id OR m.merged_into_id = f.id) AS members
    FROM findings f WHERE f.id = ANY(${ids}::int[]) ORDER BY f.id`;
  return rows.map(({ members, ...family }) => ({
    ...family,
    members: members.map(({ kind, accesses, ...member }) => ({
      ...natureOf({ kind, accesses: accesses ?? [] }),
      ...member,
    })),
  }));
}

/** Findings that the very same runs saw share a judgement, as thousands from one broken kernel do. */
export async function judgeEach<T>(families: Family[], judge: (members: Member[]) => T): Promise<[Family, T][]> {
  const judged: [Family, T][] = [];
  await forEachPaced(groupBy(families, ({ members }) => JSON.stringify(members)).values(), (alike) => {
    const judgement = judge(alike[0]!.members);
    for (const family of alike) judged.push([family, judgement]);
  });
  return judged;
}

export const runIdsOf = (families: Family[]): number[] => [
  ...new Set(families.flatMap(({ members }) => members.flatMap(({ runIds }) => runIds))),
];

/** The ids of the runs that bear on these targets. Any shard's run tells that the shard has reported. */
function runsAt(projectId: number, targets: string[], where: Prisma.Sql): Prisma.Sql {
  const ways = [
    Prisma.sql`r.target = ANY(${targets}::text[])`,
    Prisma.sql`r.former_target = ANY(${targets}::text[])`,
    Prisma.sql`r.shard_count IS NOT NULL`,
  ];
  const select = (way: Prisma.Sql): Prisma.Sql =>
    Prisma.sql`SELECT r.id FROM runs r WHERE r.project_id = ${projectId} AND ${way} AND ${where}`;
  return Prisma.join(ways.map(select), " UNION ");
}

/** The runs that bear on these findings: those since the first of them was seen, and of `before` revisions more. */
export async function loadHistory(
  tx: Transaction,
  projectId: number,
  families: Family[],
  before = 0,
): Promise<PlacedRun[]> {
  // Visitors and drafts count for what they saw, and for nothing else.
  const sighted = Prisma.sql`
    SELECT r.id, r.on_default_branch, coalesce(v.at, r.started_at) AS at
    FROM runs r JOIN projects p ON p.id = r.project_id LEFT JOIN revisions v ON v.id = coalesce(r.revision_id, (
      SELECT id FROM revisions WHERE project_id = r.project_id AND commit = r.commit AND NOT ${MODIFIED}))
    WHERE r.id = ANY(${runIdsOf(families)}::int[])
      AND (v.id IS NOT NULL OR r.pr IS NULL AND coalesce(r.branch, p.default_branch) = p.default_branch)`;
  const [{ since, guests }] = await tx.$queryRaw<[{ since: Date | null; guests: number[] | null }]>`
    SELECT min(at) AS since, array_agg(id) FILTER (WHERE NOT on_default_branch) AS guests FROM (${sighted}) s`;
  if (since === null) return [];
  const revisions = Prisma.sql`r.revision_id IN (
    SELECT id FROM revisions WHERE project_id = ${projectId} AND at >= ${since}
    UNION ALL (SELECT id FROM revisions WHERE project_id = ${projectId} AND at < ${since} ORDER BY at DESC LIMIT ${before}))`;
  const targets = [...new Set(families.flatMap((family) => family.targets))];
  const ids = Prisma.sql`${runsAt(projectId, targets, revisions)} UNION SELECT unnest(${guests ?? []}::int[])`;
  const runs = await loadRuns(tx, ids);
  await readTestLists(tx, runs, families);
  return runs.map(place);
}

function place(run: LoadedRun): PlacedRun {
  const role = run.onDefaultBranch ? "own" : run.revision ? "visitor" : "draft";
  return Object.assign(run, { role, revision: run.revision ?? draftRevision(run) } as const);
}

export async function loadRetirements(tx: Transaction, projectId: number): Promise<Retirement[]> {
  const rows = await tx.retirement.findMany({ where: { projectId } });
  return rows.map(({ kind, name, at }) => ({ kind, name, at: at.getTime() }));
}
