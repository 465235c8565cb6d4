import { z } from "zod";
import type { Principal } from "../auth/principal";
import { newSecret } from "../auth/secrets";
import { getDb, type Project } from "@/app/_server/platform/db";
import { storableText } from "@/app/_server/platform/db/storable";
import { moveComments } from "@/app/_server/reactions/forge/requests";
import { moveWebhooks } from "@/app/_server/reactions/webhooks/requests";
import { describeProject, inProjectTurn, lockProject, newProjectSchema } from ".";
import { refuseOverreach } from "./reach";

const MIN_SECRET = 16;

/** What is left out stays as it is. Null removes. */
export const settingsChangeSchema = z.strictObject({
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
  /** The host alone: whoever knows the whole of a Slack webhook's address can post to it. */
  webhookHost: z.string().nullable(),
  /** Only in the answer to the change that made one up. */
  webhookSecret: z.string().optional(),
});

export type SettingsChange = z.output<typeof settingsChangeSchema>;
export type ProjectSettings = z.output<typeof settingsSchema>;

export function describeSettings(project: Project): ProjectSettings {
  return { ...describeProject(project), webhookHost: project.webhookUrl && new URL(project.webhookUrl).host };
}

/** A webhook is always signed: one that is given no secret gets a random one, which is told this once. */
export function changeSettings({ id, slug }: Project, change: SettingsChange, by: Principal): Promise<ProjectSettings> {
  return inProjectTurn(slug, () =>
    getDb().$transaction(async (tx) => {
      const before = await lockProject(tx, { id, slug });
      refuseOverreach(before, change, by);
      const madeUp = change.webhookUrl && !change.webhookSecret && !before.webhookSecret ? newSecret() : undefined;
      const webhookSecret = change.webhookUrl === null ? null : (change.webhookSecret ?? madeUp);
      const after = await tx.project.update({ where: { slug }, data: { ...change, webhookSecret } });
      if (after.repository !== before.repository) await moveComments(tx, after);
      if (after.webhookUrl !== before.webhookUrl) await moveWebhooks(tx, after);
      return { ...describeSettings(after), webhookSecret: madeUp };
    }),
  );
}
