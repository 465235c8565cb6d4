// From a request to a receipt.
import type { Receipt } from "@/core/schema/upload";
import { BODY_LIMITS, isGzipped, streamBody } from "../http/body";
import { Refusal } from "../http/refusal";
import { singleton } from "../runtime";
import { storeUpload } from ".";
import type { LogOptions } from "./log-upload";
import { prepareOnThread } from "./thread";
import type { Address } from "./wire";

/** What one board has in hand at once. Each upload waits in memory for its project's turn. */
export const IN_HAND = { requests: 500, bytes: 2 ** 30 };
const RETRY_SECONDS = 5;

const busy = (): Refusal =>
  new Refusal("too-many", `the board has too many uploads in hand: send it again in ${RETRY_SECONDS} s`, RETRY_SECONDS);

export function receiveUpload(request: Request, address: Address): Promise<Receipt> {
  return inHand(async (hold) => {
    // Read to its end first, so that a slow sender keeps no thread from the others.
    const chunks: Uint8Array[] = [];
    for await (const chunk of streamBody(request, BODY_LIMITS.upload)) {
      hold(chunk.length);
      chunks.push(chunk);
    }
    const job = { kind: "upload", address: { ...address }, gzipped: isGzipped(request) } as const;
    return storeUpload(await prepareOnThread(job, chunks.values()));
  });
}

/** Reads a log in any known format as it arrives, and stores it as one run. */
export function receiveLog(request: Request, options: LogOptions): Promise<Receipt> {
  const body = streamBody(request, BODY_LIMITS.log);
  return inHand(async () => storeUpload(await prepareOnThread({ kind: "log", options }, body)));
}

/** Counts a request, and the bytes that it says it holds, until it ends. */
async function inHand(work: (hold: (bytes: number) => void) => Promise<Receipt>): Promise<Receipt> {
  const total = singleton("uploads-in-hand", () => ({ requests: 0, bytes: 0 }));
  if (total.requests >= IN_HAND.requests) throw busy();
  let held = 0;
  total.requests++;
  try {
    return await work((bytes) => {
      held += bytes;
      total.bytes += bytes;
      if (total.bytes > IN_HAND.bytes) throw busy();
    });
  } finally {
    total.requests--;
    total.bytes -= held;
  }
}
