import { z } from "zod";
import { validate } from "@/app/_server/platform/http/refusal";
import { requiredChecksSchema } from "@/core/evidence/commit";
import type { Principal } from "../auth/principal";
import { newSecret } from "@/app/_server/platform/secrets";
import { type Project, type Transaction } from "@/app/_server/platform/db";
import { storable, storableText } from "@/app/_server/platform/db/storable";
import { tell } from "../news";
import { changeProject, describeProject, formerNamesOf, newProjectSchema } from "../projects";
import { retell } from "../review/retell";
import { rederive } from "../status/rederive";
import { relistFileRules } from "../ingest/suppress";
import { moveName } from "./names";
import { refuseOverreach } from "./reach";
import { type Change, recordChange } from "./record";

const MIN_SECRET = 16;

/** What is left out stays as it is. Null removes. */
export const settingsChangeSchema = z.strictObject({
  slug: newProjectSchema.shape.slug.optional(),
  requiredChecks: requiredChecksSchema.optional(),
  defaultBranch: newProjectSchema.shape.defaultBranch,
  repository: newProjectSchema.shape.repository,
  webhookUrl: z
    .url({ protocol: /^https?$/, error: "use an address that starts with https:// or http://" })
    .max(2000)
    .refine((text) => !/^[^/]*\/\/[^/?#]*@/.test(text), "an address cannot hold a user name or password")
    .transform(storableText)
    .nullish(),
  webhookSecret: z
    .string()
    .min(MIN_SECRET, `use ${MIN_SECRET} characters at least`)
    .max(500)
    .transform(storableText)
    .optional(),
});

export const settingsSchema = newProjectSchema.extend({
  /** It answers to these too. */
  formerNames: z.array(z.string()),
  requiredChecks: requiredChecksSchema,
  /** The host alone: whoever knows the whole of a Slack webhook's address can post to it. */
  webhookHost: z.string().nullable(),
  /** Only in the answer to the change that made one up. */
  webhookSecret: z.string().optional(),
});

export type SettingsChange = z.output<typeof settingsChangeSchema>;
export type ProjectSettings = z.output<typeof settingsSchema>;

function ownSettings(project: Project): Omit<ProjectSettings, "formerNames"> {
  return {
    ...describeProject(project),
    requiredChecks: requiredChecksSchema.parse(project.requiredChecks),
    webhookHost: project.webhookUrl && new URL(project.webhookUrl).host,
  };
}

export async function describeSettings(project: Project): Promise<ProjectSettings> {
  return { ...ownSettings(project), formerNames: await formerNamesOf(project) };
}

/** A webhook is always signed: one that is given no secret gets a random one, which is told this once. */
export async function changeSettings(project: Project, input: unknown, by: Principal): Promise<ProjectSettings> {
  const change = validate(settingsChangeSchema, input);
  const { after, madeUp } = await changeProject(project, async (tx, before) => {
    refuseOverreach(before, change, by);
    const madeUp = change.webhookUrl && !change.webhookSecret && !before.webhookSecret ? newSecret() : undefined;
    const webhookSecret = change.webhookUrl === null ? null : (change.webhookSecret ?? madeUp);
    if (change.slug && change.slug !== before.slug) await moveName(tx, before, change.slug);
    const after = await tx.project.update({ where: { id: before.id }, data: { ...storable(change), webhookSecret } });
    if (after.defaultBranch !== before.defaultBranch) await followDefaultBranch(tx, after);
    if (after.repository !== before.repository) await tell(tx, "repositoryChanged", after, before.repository);
    if (after.webhookUrl !== before.webhookUrl) await tell(tx, "webhookChanged", after);
    for (const each of changesBetween(before, after)) await recordChange(tx, after, by, each);
    return { after, madeUp };
  });
  return { ...(await describeSettings(after)), webhookSecret: madeUp };
}

/** All that is stored is judged again, as if the branch had always been the default. */
async function followDefaultBranch(tx: Transaction, project: Project): Promise<void> {
  await rederive(tx, project);
  const findings = await tx.finding.findMany({ where: { projectId: project.id }, select: { id: true } });
  await retell(
    tx,
    findings.map(({ id }) => id),
  );
  await relistFileRules(tx, project.id);
}

function* changesBetween(before: Project, after: Project): Generator<Change> {
  const [was, is] = [ownSettings(before), ownSettings(after)];
  for (const type of ["slug", "defaultBranch", "repository", "webhookHost"] as const) {
    if (was[type] !== is[type]) yield { type, from: was[type] ?? null, to: is[type] ?? null };
  }
  const without = <T>(checks: T[], others: T[]): T[] => {
    const keys = new Set(others.map((check) => JSON.stringify(check)));
    return checks.filter((check) => !keys.has(JSON.stringify(check)));
  };
  const added = without(is.requiredChecks, was.requiredChecks);
  const dropped = without(was.requiredChecks, is.requiredChecks);
  if (added.length + dropped.length > 0) yield { type: "required-checks", added, dropped };
}
