import { text } from "node:stream/consumers";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { BODY_LIMITS, readText, streamBody } from "@/app/_server/platform/http/body";
import { JSON_LIMITS, parseJsonBody } from "@/app/_server/platform/http/json";

describe("a body that arrives slowly", () => {
  beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] }));
  afterEach(() => void vi.useRealTimers());

  /** What comes of sending ten chunks, with a pause before each. */
  async function outcomeOf(bytes: number, pauseMs: number, read = readText) {
    const { readable: body, writable } = new TransformStream();
    const request = new Request("http://board.invalid", { method: "PUT", body, duplex: "half" } as RequestInit);
    const outcome = read(request).catch((refusal) => refusal);
    const writer = writable.getWriter();
    for (let chunk = 0; chunk < 10; chunk++) {
      await vi.advanceTimersByTimeAsync(pauseMs);
      void writer.write(Buffer.alloc(bytes, "x"));
    }
    void writer.close();
    return outcome;
  }

  it("is read for as long as it keeps coming", async () => {
    expect(await outcomeOf(10_000, 50_000)).toHaveLength(100_000);
  });

  it("is refused after a minute of silence", async () => {
    expect(await outcomeOf(10_000, 61_000)).toMatchObject({ status: 408, message: expect.stringContaining("0 bytes") });
  });

  it("may all but stop for most of an hour if it is a log", async () => {
    const readLog = (request: Request) => text(streamBody(request, BODY_LIMITS.log));
    expect(await outcomeOf(1, 5.9 * 60_000, readLog)).toHaveLength(10);
  });

  it("is refused when it only trickles", async () => {
    expect(await outcomeOf(1, 25_000)).toMatchObject({ status: 408, message: expect.stringContaining("2 bytes") });
  });
});

describe("JSON", () => {
  const parse = (text: string) => parseJsonBody(Buffer.from(text));
  const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);
  const zeros = (items: number) => `[${"0,".repeat(items - 1)}0]`;

  it("is read up to its limits, and refused past them", () => {
    expect(parse(nested(JSON_LIMITS.depth))).toHaveLength(1);
    expect(() => parse(nested(JSON_LIMITS.depth + 1))).toThrow("nested more than 64 deep");
    expect(parse(`[0,${zeros(JSON_LIMITS.items)},0]`)).toHaveLength(3);
    expect(() => parse(zeros(JSON_LIMITS.items + 1))).toThrow("a list of more than 1,000,000 items");
    expect(() => parse(`[${Array(26).fill(zeros(JSON_LIMITS.items)).join()}]`)).toThrow("more than 25,000,000 values");
  });

  it("may hold any brackets in its strings", () => {
    const symbols = ["ends in \\", `"${"[{".repeat(1000)}`];
    expect(parse(JSON.stringify(symbols))).toEqual(symbols);
  });
});
