import { randomUUID } from "node:crypto";
import { judgeJob } from "@/core/evidence/result";
import type { SkippedRun } from "@/core/exports/source";
import { type Run, UPLOAD_VERSION } from "@/core/schema/upload";
import type { Rule } from "@/core/schema/rule";
import type { Where } from "../context/where";
import { causeOf, EXIT } from "../shared/exit";
import { type ExportRequest, exportResult } from "./export-result";
import { writeJobSummary } from "./job-summary";
import { conclusionOf } from "./conclusion";
import { type DeliveryOptions, pack, release, spoolDirectory, store } from "./spool";
import { Secrets } from "../shared/secrets/secrets";
import { summarize } from "./summary";
import { tell } from "../shared/terminal";
import { findBoard, NO_BOARD } from "./board";
import { send, type Sending } from "./send";

/** What `run` adds, most of it for a list of targets. */
export interface ListDelivery {
  /** Called once the spool or the board has the result. */
  onStored?(): Promise<void>;
  /** Which runs have lines of their own in the summary. */
  isListed?: (run: Run) => boolean;
  skipped?: SkippedRun[];
}

interface Delivery extends DeliveryOptions, ListDelivery {
  /** Where the summary goes. */
  output: NodeJS.WriteStream;
  /** A file for the same in Markdown. */
  summary?: string;
  export?: ExportRequest[];
  /** Those of the suppression file. */
  rules: Rule[] | undefined;
  /** Gives up on the upload, which leaves it in the spool. */
  cancel?: AbortSignal;
}

const CODES = { passed: EXIT.ok, failed: EXIT.findings, incomplete: EXIT.incomplete };

/** Spools a result, uploads it if there is a board, prints the summary, and gives the command's exit code. */
export async function deliver(runs: Run[], { revision, doubt }: Where, delivery: Delivery): Promise<number> {
  const { rules } = delivery;
  const parcel = await pack({ version: UPLOAD_VERSION, id: randomUUID(), ...revision, suppressions: rules, runs });
  const directory = spoolDirectory(delivery);
  const file = await store(parcel, directory).catch((error: unknown) => {
    tell(`cannot write to the spool ${directory}: ${causeOf(error)}. Choose another with --spool or RACEBOARD_SPOOL`);
  });
  if (file) await delivery.onStored?.();
  const board = await findBoard();
  const sending = board && (await send(parcel, board, delivery.uploadTimeout, delivery.cancel));
  const receipt = sending && "receipt" in sending ? sending.receipt : null;
  if (receipt) await (file ? release(file) : delivery.onStored?.());

  const lost = receipt ? undefined : whyLost(sending, file ?? null, Boolean(board?.token) || !revision.pr);
  const result = { ...conclusionOf(runs, receipt, rules), lost, skipped: delivery.skipped };
  delivery.output.write(`\n${summarize(result, delivery.output, delivery.isListed)}`);
  await writeJobSummary(result, revision.commit, delivery.summary);
  if (!receipt) explainUnsent(sending, file ?? null);
  if (receipt && doubt) tell(doubt);
  let isLost = lost !== undefined;
  for (const request of delivery.export ?? []) {
    await exportResult(result, request).catch((error: unknown) => {
      tell(causeOf(error));
      isLost = true;
    });
  }
  const code = CODES[judgeJob(runs, result.findings)];
  return code === EXIT.ok && isLost ? EXIT.incomplete : code;
}

/** A fork's pull request has no token to be refused. Any other refusal would go unnoticed for as long as jobs pass. */
function whyLost(sending: Sending | null, file: string | null, mindsRefusal: boolean): string | undefined {
  if (sending && "failure" in sending && sending.failure.kind === "refused" && mindsRefusal) {
    return `The board refused the result: ${new Secrets().inText(sending.failure.cause)}`;
  }
  return file ? undefined : "The result is not stored anywhere.";
}

function explainUnsent(sending: Sending | null, file: string | null): void {
  tell(`not uploaded: ${sending && "failure" in sending ? sending.failure.cause : NO_BOARD}`);
  tell(file ? `the result waits for \`raceboard upload\` in ${file}` : "the result is not stored anywhere");
}
