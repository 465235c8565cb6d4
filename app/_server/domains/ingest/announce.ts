// Where other domains hear of an upload: inside its transaction, so that what they queue is stored with it or not at all.
import type { Receipt } from "@/core/schema/upload";
import type { Project, Transaction } from "@/app/_server/platform/db";
import { requestComments } from "@/app/_server/reactions/forge/requests";
import { recordSender } from "../nodes/record";
import { recordNewFindings } from "../status/events";
import { requestWebhook } from "@/app/_server/reactions/webhooks/requests";
import type { UploadFacts } from "./prepare";
import type { StoredRun } from "./runs";

export interface Ingested {
  project: Project;
  upload: UploadFacts;
  uploadId: number;
  runs: StoredRun[];
  /** Every finding that the runs saw, as the receipt tells it. URLs are paths. */
  findings: Receipt["findings"];
  /** Those of `findings` that the board had never seen. */
  created: Receipt["findings"];
  /** Those of `findings` that this upload opened on the default branch, for the first time or again. */
  opened: Receipt["findings"];
  /** The ids of all findings, seen by it or not, that it made known or fixed, or the reverse. */
  changed: number[];
}

/** Called once for each upload, after its findings and their statuses are written. Use only `tx`, and no network. */
export async function announce(tx: Transaction, ingested: Ingested): Promise<void> {
  await recordNewFindings(tx, ingested.project.id, ingested.created);
  await recordSender(tx, ingested);
  await requestComments(tx, ingested);
  await requestWebhook(tx, ingested);
}
