import { setTimeout as sleep } from "node:timers/promises";
import { causeOf } from "@/core/base/cause";
import { DeliveryFailure, waitAskedBy } from "./failure";
import { type Lease, LEASE_MS } from "./channel";

/** GitHub asks for a second between writes, and Slack for a second between messages. */
const WRITE_GAP_MS = 1000;
const ANSWER_LIMIT_MS = 30_000;
/** A page of a hundred comments of the largest size that GitHub allows, and as much again. */
const MAX_ANSWER_BYTES = 64 * 2 ** 20;

export interface Outgoing {
  method: string;
  headers: Record<string, string>;
  body?: string;
}

export type Answer = Pick<Response, "ok" | "status" | "headers"> & { text: string };

/** One attempt's requests to one server: one at a time, paced, and only while the attempt holds the channel. */
export class Line {
  private nextWriteAt = 0;
  private limitEndsAt = 0;

  constructor(
    private readonly lease: Pick<Lease, "renew">,
    private readonly stop: AbortSignal,
  ) {}

  /** How long the server must be left alone from now. */
  get pauseMs(): number {
    return Math.max(0, Math.max(this.nextWriteAt, this.limitEndsAt) - performance.now());
  }

  /** Follows no redirect: a token or a report goes only where the board's settings say. */
  async send(url: URL, request: Outgoing): Promise<Answer> {
    if (this.limitEndsAt > performance.now()) {
      throw new DeliveryFailure("limited", `the rate limit of ${url.host} is used up`, { waitMs: this.pauseMs });
    }
    const isWrite = request.method !== "GET";
    if (isWrite) await this.prepareWrite();
    const answer = await this.exchange(url, request);
    if (isWrite) this.nextWriteAt = performance.now() + WRITE_GAP_MS;
    // A success may be the last that the limit allows.
    if (answer.ok) this.limitEndsAt = performance.now() + (waitAskedBy(answer.headers) ?? 0);
    return answer;
  }

  private async prepareWrite(): Promise<void> {
    await sleep(this.pauseMs, undefined, { signal: this.stop });
    if (!(await this.lease.renew())) throw new DeliveryFailure("transient", "another board has taken over");
    // A write that gets no answer may yet take effect, and the next attempt has to find it.
    this.nextWriteAt = performance.now() + LEASE_MS;
  }

  private async exchange(url: URL, { method, headers, body }: Outgoing): Promise<Answer> {
    this.stop.throwIfAborted();
    const cancel = new AbortController();
    const onStop = (): void => cancel.abort(this.stop.reason);
    const timer = setTimeout(
      () => cancel.abort(new Error(`no answer in ${ANSWER_LIMIT_MS / 1000} s`)),
      ANSWER_LIMIT_MS,
    );
    this.stop.addEventListener("abort", onStop);
    try {
      const response = await fetch(url, {
        ...{ method, body, redirect: "manual", signal: cancel.signal },
        headers: { "user-agent": "Raceboard", ...(body && { "content-type": "application/json" }), ...headers },
      });
      return { ok: response.ok, status: response.status, headers: response.headers, text: await readText(response) };
    } catch (error) {
      throw new DeliveryFailure("transient", `cannot reach ${url.host}: ${causeOf(error)}`);
    } finally {
      clearTimeout(timer);
      this.stop.removeEventListener("abort", onStop);
    }
  }
}

async function readText({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > MAX_ANSWER_BYTES) throw new Error(`its answer is larger than ${MAX_ANSWER_BYTES / 2 ** 20} MiB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
