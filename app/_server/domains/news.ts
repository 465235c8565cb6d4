// How the layer above hears of a change that it may have to pass on, with no import of it from here.
import type { Receipt, Upload } from "@/core/schema/upload";
import type { Project, Transaction } from "@/app/_server/platform/db";
import { singleton } from "@/app/_server/platform/runtime";

export interface StoredUpload {
  project: Project;
  upload: Omit<Upload, "runs">;
  runs: { onDefaultBranch: boolean }[];
  /** The findings that it opened on the default branch, for the first time or again. URLs are paths. */
  opened: Receipt["findings"];
  /** The ids of all findings, seen by it or not, that it made known or fixed, or the reverse. */
  changed: number[];
}

/** Each kind, with what a listener is given. */
interface News {
  uploadStored: [upload: StoredUpload];
  uploadRemoved: [project: Project, upload: Pick<Upload, "pr" | "branch" | "commit">];
  /** Whether these findings gate may have changed. Without them, that of any. */
  gatesChanged: [projectId: number, findingIds?: number[]];
  repositoryChanged: [project: Project, former: string | null];
  webhookChanged: [project: Project];
}

/** It runs in the transaction of the change, so what it queues is stored with that or not at all. It uses no network. */
export type Listener = { [Kind in keyof News]?: (tx: Transaction, ...news: News[Kind]) => Promise<void> };

const listeners = (): Listener[] => singleton("listeners", () => []);

export function addListeners(...added: Listener[]): void {
  listeners().push(...added);
}

export async function tell<Kind extends keyof News>(tx: Transaction, kind: Kind, ...news: News[Kind]): Promise<void> {
  for (const listener of listeners()) await listener[kind]?.(tx, ...news);
}
