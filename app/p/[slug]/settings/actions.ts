"use server";

import { redirect } from "next/navigation";
import { projectAction } from "@/app/_server/domains/auth/actions";
import { dismissDelivery, retryDelivery } from "@/app/_server/platform/deliveries/list";
import { releaseName } from "@/app/_server/domains/manage/names";
import { bringBack, type Retirable, retire } from "@/app/_server/domains/manage/retirements";
import { changeSettings } from "@/app/_server/domains/manage/settings";
import { requestWebhookTest } from "@/app/_server/reactions/webhooks/requests";

/** An emptied repository is removed. */
export const saveAction = projectAction("admin", async ({ slug, project, by }, edits: Record<string, unknown>) => {
  const change = edits.repository === "" ? { ...edits, repository: null } : edits;
  const settings = await changeSettings(project, change, by);
  return settings.slug === slug ? settings : redirect(`/p/${settings.slug}/settings`);
});

export const requireChecksAction = projectAction("admin", ({ project, by }, requiredChecks: unknown) =>
  changeSettings(project, { requiredChecks }, by),
);

export const releaseNameAction = projectAction("admin", ({ project, by }, name: string) =>
  releaseName(project, name, by),
);

export const retireAction = projectAction("admin", ({ project, by }, what: Retirable) => retire(project, what, by));

export const bringBackAction = projectAction("admin", ({ project, by }, what: Retirable) =>
  bringBack(project, what, by),
);

export const removeWebhookAction = projectAction("admin", ({ project, by }) =>
  changeSettings(project, { webhookUrl: null }, by),
);

export const testWebhookAction = projectAction("admin", ({ project }) => requestWebhookTest(project));

export const retryAction = projectAction("admin", ({ project }, id: string) => retryDelivery(project, id));

export const dismissDeliveryAction = projectAction("admin", ({ project, by }, id: string) =>
  dismissDelivery(project, id, by.name),
);
