// Where other domains hear of an upload: inside its transaction, so that what they queue is stored with it or not at all.
import type { Receipt } from "@/core/schema/upload";
import type { Transaction } from "@/app/_server/platform/db";
import { type StoredUpload, tell } from "../news";
import { recordSender } from "../nodes/record";
import { recordNewFindings } from "../status/events";
import type { StoredRun } from "./runs";

export interface Ingested extends StoredUpload {
  uploadId: number;
  runs: StoredRun[];
  /** The findings that the board had never seen. */
  created: Receipt["findings"];
}

/** Called once for each upload, after its findings and their statuses are written. Use only `tx`, and no network. */
export async function announce(tx: Transaction, ingested: Ingested): Promise<void> {
  await recordNewFindings(tx, ingested.project.id, ingested.created);
  await recordSender(tx, ingested);
  await tell(tx, "uploadStored", ingested);
}
