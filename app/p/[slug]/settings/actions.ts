"use server";

import type { ActionResult } from "@/app/_components/action-result";
import { inProject } from "@/app/_server/domains/auth/actions";
import { retryDelivery } from "@/app/_server/platform/deliveries/list";
import { validate } from "@/app/_server/platform/http/refusal";
import { changeSettings, type ProjectSettings, settingsChangeSchema } from "@/app/_server/domains/projects/settings";
import { requestWebhookTest } from "@/app/_server/reactions/webhooks/requests";

/** An emptied repository is removed. The webhook's fields always start empty, so empty there means no change. */
export async function saveAction(slug: string, edits: Record<string, string>): Promise<ActionResult<ProjectSettings>> {
  return inProject(slug, "admin", (project, by) => {
    const change = Object.entries(edits).map(([name, text]) => {
      const empty = name === "repository" ? null : undefined;
      return [name, text.trim() || empty];
    });
    return changeSettings(project, validate(settingsChangeSchema, Object.fromEntries(change)), by);
  });
}

export async function removeWebhookAction(slug: string): Promise<ActionResult> {
  return inProject(slug, "admin", (project, by) => changeSettings(project, { webhookUrl: null }, by));
}

export async function testWebhookAction(slug: string): Promise<ActionResult> {
  return inProject(slug, "admin", requestWebhookTest);
}

export async function retryAction(slug: string, id: string): Promise<ActionResult> {
  return inProject(slug, "admin", (project) => retryDelivery(project, id));
}
