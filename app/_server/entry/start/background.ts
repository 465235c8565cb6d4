import { setTimeout as sleep } from "node:timers/promises";
import { causeOf } from "@/core/base/cause";
import { answerBackupRequests, HANDOVER_POLL_MS } from "../backup/handover";
import { workDeliveries } from "@/app/_server/platform/deliveries/worker";
import { sendCommitStatus, sendPullRequest } from "@/app/_server/reactions/forge/send";
import { applyRetention, RETENTION_EVERY_MS } from "@/app/_server/domains/retention";
import { getRuntime } from "@/app/_server/platform/runtime";
import { log } from "@/app/_server/platform/telemetry/log";
import { sendWebhook } from "@/app/_server/reactions/webhooks/send";
import type { Settings } from "./settings";

const SENDERS = { "pull-request": sendPullRequest, "commit-status": sendCommitStatus, webhook: sendWebhook };

/** Does what a board does unasked. Resolves once all of it has ended, after `stop`. */
export async function workUnasked(settings: Settings, data: string, url: string, stop: AbortSignal): Promise<void> {
  const { publicUrl, retentionDays: days, databaseUrl } = settings;
  const { pool } = getRuntime();
  await Promise.all([
    workDeliveries({ senders: SENDERS, origin: publicUrl ?? url, stop }),
    days && repeat("retention", RETENTION_EVERY_MS, stop, () => applyRetention(days, stop)),
    !databaseUrl && repeat("a backup", HANDOVER_POLL_MS, stop, () => answerBackupRequests(pool, data, stop)),
  ]);
}

/** Does `work` now and after each pause. A failure ends only one turn, and is told once however often it repeats. */
async function repeat(name: string, pauseMs: number, stop: AbortSignal, work: () => Promise<void>): Promise<void> {
  let lastCause = "";
  while (!stop.aborted) {
    try {
      await work();
      lastCause = "";
    } catch (err) {
      if (!stop.aborted && causeOf(err) !== lastCause) log.error({ err }, `${name} failed`);
      lastCause = causeOf(err);
    }
    await sleep(pauseMs, undefined, { signal: stop }).catch(() => {});
  }
}
