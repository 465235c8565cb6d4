// A target or GPU that no longer runs would keep its findings open for ever, waiting for a clean run.
import { z } from "zod";
import { requiredChecksSchema } from "@/core/evidence/commit";
import { getDb, type Project } from "@/app/_server/platform/db";
import { storable } from "@/app/_server/platform/db/storable";
import { Refusal, validate } from "@/app/_server/platform/http/refusal";
import type { Principal } from "../auth/principal";
import { changeProject } from "../projects";
import { rederive } from "../status/rederive";
import { recordChange, retirableSchema } from "./record";

export const retirementSchema = retirableSchema.extend({
  by: z.string(),
  at: z.date(),
  /** Runs that started afterwards count as any other. */
  hasRunSince: z.boolean(),
});

export type Retirable = z.output<typeof retirableSchema>;
export type Retirement = z.output<typeof retirementSchema>;

const NOUNS = { target: "target", gpu: "GPU" };

export function listRetirements(project: Project): Promise<Retirement[]> {
  return getDb().$queryRaw<Retirement[]>`
    SELECT kind, name, by, at, EXISTS (
      SELECT FROM runs r WHERE r.project_id = t.project_id AND r.started_at >= t.at
        AND t.name = CASE t.kind WHEN 'gpu' THEN r.gpu ELSE r.target END) AS "hasRunSince"
    FROM retirements t WHERE project_id = ${project.id} ORDER BY kind DESC, name`;
}

/** What could be retired, with those first that have been idle longest. */
export function listRetirable(project: Project, most: number): Promise<Retirable[]> {
  return getDb().$queryRaw<Retirable[]>`
    SELECT kind, name FROM (
      SELECT CASE grouping(target) WHEN 0 THEN 'target' ELSE 'gpu' END AS kind, coalesce(target, gpu) AS name,
        max(started_at) AS last
      FROM runs WHERE project_id = ${project.id} GROUP BY GROUPING SETS (target, gpu)) ran
    WHERE name IS NOT NULL AND NOT EXISTS (
      SELECT FROM retirements t WHERE (t.project_id, t.kind, t.name) = (${project.id}, ran.kind, ran.name) AND t.at > ran.last)
    ORDER BY kind, last LIMIT ${most}`;
}

export function retire(given: Project, input: unknown, by: Principal): Promise<Retirement> {
  const { kind, name } = storable(validate(retirableSchema, input));
  return changeProject(given, async (tx, project) => {
    const key = { projectId: project.id, kind, name };
    if (!(await tx.run.findFirst({ where: { projectId: project.id, [kind]: name }, select: { id: true } }))) {
      throw new Refusal("not-found", `no run of "${project.slug}" has the ${NOUNS[kind]} "${name}"`);
    }
    if (requiredChecksSchema.parse(project.requiredChecks).some((check) => check[kind] === name)) {
      throw new Refusal("conflict", `pull requests would wait for "${name}" for ever: stop requiring its checks first`);
    }
    const made = { by: by.name, at: new Date() };
    await tx.retirement.upsert({ where: { projectId_kind_name: key }, create: { ...key, ...made }, update: made });
    await rederive(tx, project);
    await recordChange(tx, project, by, { type: "retired", kind, name });
    return { kind, name, ...made, hasRunSince: false };
  });
}

export function bringBack(given: Project, input: unknown, by: Principal): Promise<Retirable> {
  const { kind, name } = storable(validate(retirableSchema, input));
  return changeProject(given, async (tx, project) => {
    const { count } = await tx.retirement.deleteMany({ where: { projectId: project.id, kind, name } });
    if (count === 0) throw new Refusal("not-found", `"${project.slug}" has no retired ${NOUNS[kind]} "${name}"`);
    await rederive(tx, project);
    await recordChange(tx, project, by, { type: "brought-back", kind, name });
    return { kind, name };
  });
}
