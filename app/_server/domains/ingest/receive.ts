// From a request to a receipt.
import type { Receipt } from "@/core/schema/upload";
import { BODY_LIMITS, isGzipped, streamBody } from "@/app/_server/platform/http/body";
import { Refusal } from "@/app/_server/platform/http/refusal";
import { singleton } from "@/app/_server/platform/runtime";
import { storeUpload } from ".";
import type { LogOptions } from "./log-upload";
import type { PreparedUpload } from "./prepare";
import { prepareOnThread } from "./thread";
import type { Address } from "./wire";

/**
 * What one board has in hand at once. Each upload waits in memory for its project's turn, so it counts as sent only
 * until it is read, and then by the size of what was made of it.
 */
export const IN_HAND = { requests: 500, bytes: 2 ** 30 };
const RETRY_SECONDS = 5;

const busy = (): Refusal =>
  new Refusal("too-many", `the board has too many uploads in hand: send it again in ${RETRY_SECONDS} s`, RETRY_SECONDS);

/** Says how many bytes a request holds from now on. Throws if there is no room for them. */
type Hold = (bytes: number) => void;

export function receiveUpload(request: Request, address: Address): Promise<Receipt> {
  return inHand(async (hold) => storeUpload(await prepareBody(request, address, hold)));
}

/** Reads the body to its end first, so that a slow sender keeps no thread from the others. */
async function prepareBody(request: Request, address: Address, hold: Hold): Promise<PreparedUpload> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of streamBody(request, BODY_LIMITS.upload)) {
    hold((size += chunk.length));
    chunks.push(chunk);
  }
  const job = { kind: "upload", address: { ...address }, gzipped: isGzipped(request) } as const;
  return prepareOnThread(job, chunks.values(), hold);
}

/** Reads a log, or a form of several, as it arrives, and stores a run for each. */
export function receiveLog(request: Request, options: LogOptions): Promise<Receipt> {
  const body = streamBody(request, BODY_LIMITS.log);
  const job = { kind: "log", options, contentType: request.headers.get("content-type") ?? "" } as const;
  return inHand(async (hold) => storeUpload(await prepareOnThread(job, body, hold)));
}

/** Counts a request, and the bytes that it says it holds, until it ends. */
async function inHand(work: (hold: Hold) => Promise<Receipt>): Promise<Receipt> {
  const total = singleton("uploads-in-hand", () => ({ requests: 0, bytes: 0 }));
  if (total.requests >= IN_HAND.requests) throw busy();
  let held = 0;
  total.requests++;
  try {
    return await work((bytes) => {
      total.bytes += bytes - held;
      held = bytes;
      // One that is alone is always taken: sending it again could never help.
      if (total.bytes > IN_HAND.bytes && total.bytes > held) throw busy();
    });
  } finally {
    total.requests--;
    total.bytes -= held;
  }
}
