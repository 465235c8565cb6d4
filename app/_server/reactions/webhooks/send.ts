import { createHmac } from "node:crypto";
import { failureOf } from "@/app/_server/platform/deliveries/failure";
import type { Attempt, Sent } from "@/app/_server/platform/deliveries/queue";
import { webhookBody, type WebhookEvent } from "./message";

/** A message may arrive twice, if its answer is lost. Its id tells the receiver so. */
export async function sendWebhook({ delivery, project, line, origin }: Attempt): Promise<Sent> {
  const { slug, webhookUrl, webhookSecret } = project;
  if (!webhookUrl || !webhookSecret) return { state: "skipped", detail: "the project has no webhook" };
  const body = JSON.stringify(webhookBody(delivery.payload as WebhookEvent, delivery.key, slug, origin));
  // The time is signed too, so that a receiver can refuse a message that is played again.
  const timestamp = String(Math.floor(Date.now() / 1000));
  const headers = {
    "x-raceboard-delivery": delivery.key,
    "x-raceboard-timestamp": timestamp,
    "x-raceboard-signature": `sha256=${createHmac("sha256", webhookSecret).update(`${timestamp}.${body}`).digest("hex")}`,
  };
  const url = new URL(webhookUrl);
  const answer = await line.send(url, { method: "POST", headers, body });
  if (answer.ok) return { state: "delivered" };
  // Slack's errors are single words, such as channel_is_archived. More is not shown: the address may be any server's.
  const said = /^\w{1,60}$/.test(answer.text) ? `: ${answer.text}` : "";
  throw failureOf(answer, said, `${url.host} answered ${answer.status}${said}`);
}
