// The rules that are kept on the board. Each change takes turns with uploads, so that no sighting misses a rule.
import { z } from "zod";
import { digest } from "@/core/identity/digest";
import { matcherOf } from "@/core/suppressions/matcher";
import { MAX_RULES, type Rule, ruleSchema } from "@/core/schema/rule";
import { describeRule, isExpired, keyOfRule } from "@/core/schema/rule-scope";
import type { Principal } from "../auth/principal";
import type { Project, Transaction } from "@/app/_server/platform/db";
import { parseId, storable } from "@/app/_server/platform/db/storable";
import { tell } from "../news";
import { noSuch, Refusal, validate } from "@/app/_server/platform/http/refusal";
import { changeProject } from "../projects";
import { listRules, type RuleItem } from "./list";
import { ofKinds, scanFindings } from "./scan";

export const ruleChangeSchema = z.strictObject({
  reason: ruleSchema.shape.reason.optional(),
  /** Null takes the expiry away. */
  expires: ruleSchema.shape.expires.nullable(),
  /** Null takes a pattern away. */
  function: ruleSchema.shape.function.nullable(),
  file: ruleSchema.shape.file.nullable(),
  library: ruleSchema.shape.library.nullable(),
  was: z
    .strictObject({ reason: z.string(), expires: z.string().nullish() })
    .optional()
    .describe("The rule as it was read. With it, the change is refused if anyone has edited the rule since"),
});

const keyOf = (rule: Rule): string => digest(keyOfRule(rule));

/** Adds those of the rules that the board lacks, and returns their ids. */
export function addRules(project: Project, input: Rule[], by: Principal): Promise<number[]> {
  return changeProject(project, async (tx) => {
    const where = { projectId: project.id, source: "board" };
    const data = storable(input).map((rule) => {
      return { ...where, key: keyOf(rule), rule, expires: rule.expires, listed: true, createdBy: by.name };
    });
    const rows = await tx.suppressionRule.createManyAndReturn({ data, skipDuplicates: true });
    if ((await tx.suppressionRule.count({ where })) > MAX_RULES) {
      throw new Refusal("invalid", `a project holds at most ${MAX_RULES} rules: remove the unused ones`);
    }
    const added = rows.map(({ id, rule }) => ({ id, rule: rule as Rule }));
    await tell(tx, "gatesChanged", project.id, await matchFindings(tx, project.id, added));
    return rows.map(({ id }) => id);
  });
}

/** A finding's newest sighting speaks for its earlier ones, such as those of open pull requests. */
async function matchFindings(
  tx: Transaction,
  projectId: number,
  rows: { id: number; rule: Rule }[],
): Promise<number[]> {
  const rulesFor = matcherOf(rows, ({ rule }) => rule);
  const ruleIds: number[] = [];
  const findingIds: number[] = [];
  for await (const finding of scanFindings(tx, projectId, ofKinds(rows.map(({ rule }) => rule)))) {
    for (const { id } of rulesFor(finding)) {
      ruleIds.push(id);
      findingIds.push(finding.id);
    }
  }
  await tx.$executeRaw`
    INSERT INTO suppressions (rule_id, finding_id, run_id)
    SELECT m.rule_id, s.finding_id, s.run_id
    FROM unnest(${ruleIds}::int[], ${findingIds}::int[]) m(rule_id, finding_id) JOIN sightings s USING (finding_id)`;
  return findingIds;
}

function refusePastExpiry(rule: Pick<Rule, "expires">): void {
  if (isExpired(rule)) throw new Refusal("invalid", `expires: ${rule.expires} has passed`);
}

export async function addRule(project: Project, input: unknown, by: Principal): Promise<RuleItem> {
  const rule = validate(ruleSchema, input);
  refusePastExpiry(rule);
  const [id] = await addRules(project, [rule], by);
  if (id === undefined) throw new Refusal("conflict", `the board has this rule already: ${describeRule(rule)}`);
  return requireRule(project, id);
}

async function requireRule(project: Project, id: number): Promise<RuleItem> {
  const [item] = await listRules(project, id);
  if (!item) throw noSuch(project, "rule", id);
  return item;
}

/** The rule that is about to change. The comments that it bears on are written anew once the change is in. */
async function takeRule(tx: Transaction, project: Project, id: string): Promise<{ id: number; rule: Rule }> {
  const row = await tx.suppressionRule.findFirst({ where: { id: parseId(id) ?? 0, projectId: project.id } });
  if (!row) throw noSuch(project, "rule", id);
  if (row.source === "file") throw new Refusal("conflict", "this rule comes from the repository: change it there");
  const matched = await tx.suppression.groupBy({ by: ["findingId"], where: { ruleId: row.id } });
  await tell(
    tx,
    "gatesChanged",
    project.id,
    matched.map(({ findingId }) => findingId),
  );
  return { id: row.id, rule: row.rule as Rule };
}

export async function changeRule(project: Project, id: string, input: unknown): Promise<RuleItem> {
  const { was, ...change } = storable(validate(ruleChangeSchema, input));
  refusePastExpiry({ expires: change.expires ?? undefined });
  const changed = await changeProject(project, async (tx) => {
    const { id: ruleId, rule: old } = await takeRule(tx, project, id);
    if (was && (was.reason !== old.reason || (was.expires ?? undefined) !== old.expires)) {
      throw new Refusal("conflict", "someone changed this rule in the meantime, so nothing was changed");
    }
    const fields = Object.entries({ ...old, ...change }).filter(([, value]) => value !== null);
    const rule = validate(ruleSchema, Object.fromEntries(fields));
    if (keyOf(rule) !== keyOf(old)) await rematch(tx, project, { id: ruleId, rule });
    const data = { rule, key: keyOf(rule), expires: rule.expires ?? null };
    return tx.suppressionRule.update({ where: { id: ruleId }, data });
  });
  return requireRule(project, changed.id);
}

/** For a rule whose patterns change. */
async function rematch(tx: Transaction, project: Project, row: { id: number; rule: Rule }): Promise<void> {
  if (await tx.suppressionRule.findFirst({ where: { projectId: project.id, source: "board", key: keyOf(row.rule) } })) {
    throw new Refusal("conflict", `the board has this rule already: ${describeRule(row.rule)}`);
  }
  await tx.suppression.deleteMany({ where: { ruleId: row.id } });
  await tell(tx, "gatesChanged", project.id, await matchFindings(tx, project.id, [row]));
}

/** Returns the rule, with which it can be added again. */
export function removeRule(project: Project, id: string): Promise<Rule> {
  return changeProject(project, async (tx) => {
    const row = await takeRule(tx, project, id);
    await tx.suppressionRule.delete({ where: { id: row.id } });
    return row.rule;
  });
}
