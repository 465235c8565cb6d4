"use server";

import { redirect } from "next/navigation";
import { inProject } from "@/app/_server/domains/auth/actions";
import { dismissDelivery, retryDelivery } from "@/app/_server/platform/deliveries/list";
import { releaseName } from "@/app/_server/domains/manage/names";
import { bringBack, type Retirable, retire } from "@/app/_server/domains/manage/retirements";
import { changeSettings, type ProjectSettings } from "@/app/_server/domains/manage/settings";
import type { ActionResult } from "@/app/_server/platform/http/action-result";
import { requestWebhookTest } from "@/app/_server/reactions/webhooks/requests";

/** An emptied repository is removed. */
export async function saveAction(slug: string, edits: Record<string, unknown>): Promise<ActionResult<ProjectSettings>> {
  return inProject(slug, "admin", async (project, by) => {
    const change = edits.repository === "" ? { ...edits, repository: null } : edits;
    const settings = await changeSettings(project, change, by);
    return settings.slug === slug ? settings : redirect(`/p/${settings.slug}/settings`);
  });
}

export async function requireChecksAction(slug: string, requiredChecks: unknown): Promise<ActionResult> {
  return inProject(slug, "admin", (project, by) => changeSettings(project, { requiredChecks }, by));
}

export async function releaseNameAction(slug: string, name: string): Promise<ActionResult> {
  return inProject(slug, "admin", (project, by) => releaseName(project, name, by));
}

export async function retireAction(slug: string, what: Retirable): Promise<ActionResult> {
  return inProject(slug, "admin", (project, by) => retire(project, what, by));
}

export async function bringBackAction(slug: string, what: Retirable): Promise<ActionResult> {
  return inProject(slug, "admin", (project, by) => bringBack(project, what, by));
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

export async function dismissDeliveryAction(slug: string, id: string): Promise<ActionResult> {
  return inProject(slug, "admin", (project, by) => dismissDelivery(project, id, by.name));
}
