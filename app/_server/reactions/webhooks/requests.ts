import { randomUUID } from "node:crypto";
import { gates } from "@/core/evidence/known";
import { getDb, type Project, type Transaction } from "@/app/_server/platform/db";
import { enqueue, requeue } from "@/app/_server/platform/deliveries/queue";
import { Refusal } from "@/app/_server/platform/http/refusal";
import type { Listener, StoredUpload } from "@/app/_server/domains/news";
import type { WebhookEvent, WebhookFinding } from "./message";

const MAX_FINDINGS = 100;
const KEPT_MS = 30 * 24 * 3_600_000;

/** Tells of what an upload opened on the default branch. A pull request's findings are told once they land there. */
async function requestWebhook(tx: Transaction, stored: StoredUpload): Promise<void> {
  const { project, upload } = stored;
  const opened = stored.opened.filter(({ review, suppressed = false }) => gates({ review, suppressed, known: false }));
  if (!project.webhookUrl || opened.length === 0) return;
  const told = opened.map(({ id, status, title, location, url }): WebhookFinding => {
    return { id, change: status === "regressed" ? "regressed" : "new", title, location, url };
  });
  const regressed = told.filter(({ change }) => change === "regressed");
  const fresh = told.filter(({ change }) => change === "new");
  await queueEvent(tx, project.id, {
    event: "findings",
    branch: project.defaultBranch,
    commit: upload.commit,
    totals: { new: fresh.length, regressed: regressed.length },
    findings: [...regressed, ...fresh].slice(0, MAX_FINDINGS),
  });
}

export async function requestWebhookTest(project: Project): Promise<void> {
  if (!project.webhookUrl) throw new Refusal("conflict", `the project "${project.slug}" has no webhook`);
  await queueEvent(getDb(), project.id, { event: "test" });
}

/** After a change of address: what is still owed goes to the new one, or with none is dropped. */
async function moveWebhooks(tx: Transaction, { id: projectId, webhookUrl }: Project): Promise<void> {
  const where = { projectId, kind: "webhook", state: { in: ["pending", "failed"] } };
  if (!webhookUrl) return void (await tx.delivery.deleteMany({ where }));
  const owed = await tx.delivery.findMany({ where, select: { id: true } });
  await requeue(
    tx,
    owed.map(({ id }) => id),
  );
}

async function queueEvent(tx: Transaction, projectId: number, payload: WebhookEvent): Promise<void> {
  const old = { state: { not: "pending" }, updatedAt: { lt: new Date(Date.now() - KEPT_MS) } };
  await tx.delivery.deleteMany({ where: { projectId, kind: "webhook", ...old } });
  await enqueue(tx, { projectId, kind: "webhook", key: randomUUID(), channel: `webhook:${projectId}`, payload });
}

export const webhookListener: Listener = { uploadStored: requestWebhook, webhookChanged: moveWebhooks };
