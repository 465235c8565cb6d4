import { setTimeout as sleep } from "node:timers/promises";
import type { Pool } from "pg";
import { causeOf } from "@/core/base/cause";
import { answerBackupRequests, HANDOVER_POLL_MS } from "../backup/handover";
import { startDeliveries } from "@/app/_server/platform/deliveries/worker";
import { sendCommitStatus, sendPullRequest } from "@/app/_server/reactions/forge/send";
import { applyRetention, RETENTION_EVERY_MS } from "@/app/_server/domains/retention";
import { log } from "@/app/_server/platform/telemetry/log";
import { sendWebhook } from "@/app/_server/reactions/webhooks/send";
import type { Settings } from "./settings";

/** Resolves once the work has ended. */
export type Stop = () => Promise<void>;

interface Board {
  settings: Settings;
  pool: Pool;
  data: string;
  url: string;
}

/** Starts what a board does unasked. */
export function startBackground({ settings, pool, data, url }: Board): Stop[] {
  const { publicUrl, retentionDays: days, databaseUrl } = settings;
  const stops = [
    startDeliveries(
      { "pull-request": sendPullRequest, "commit-status": sendCommitStatus, webhook: sendWebhook },
      publicUrl ?? url,
    ),
  ];
  if (days) stops.push(repeat("retention", RETENTION_EVERY_MS, (stop) => applyRetention(days, stop)));
  if (!databaseUrl) stops.push(repeat("a backup", HANDOVER_POLL_MS, (stop) => answerBackupRequests(pool, data, stop)));
  return stops;
}

/** Does `work` now and after each pause. A failure ends only one turn, and is told once however often it repeats. */
function repeat(name: string, pauseMs: number, work: (stop: AbortSignal) => Promise<void>): Stop {
  const stopping = new AbortController();
  const { signal } = stopping;
  const done = (async () => {
    let lastCause = "";
    while (!signal.aborted) {
      try {
        await work(signal);
        lastCause = "";
      } catch (err) {
        if (!signal.aborted && causeOf(err) !== lastCause) log.error({ err }, `${name} failed`);
        lastCause = causeOf(err);
      }
      await sleep(pauseMs, undefined, { signal }).catch(() => {});
    }
  })();
  return () => {
    stopping.abort();
    return done;
  };
}
