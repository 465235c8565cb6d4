import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { execa } from "execa";
import { describe, expect, it, onTestFinished } from "vitest";
import { packageRoot } from "@/agent/shared/paths";
import { IN_HAND } from "@/app/_server/domains/ingest/receive";
import { ADMIN_TOKEN, startBoard } from "../../support/board";
import { addressOf, fault, list, newSlug, recording, runOf, send, uploadOf } from "../uploads";
import { board } from "./board";

const authorization = `Bearer ${ADMIN_TOKEN}`;
const anUpload = () => uploadOf(newSlug(), [runOf([fault("fill")])]);
const refusal = (status: number, words: string) => ({
  status,
  body: { error: { message: expect.stringContaining(words) } },
});

describe("a board", () => {
  /** A request of which only the headers and the first byte are sent. */
  function begin(method: string, path: string, bytes: number) {
    const headers = { authorization, "content-length": bytes };
    const request = httpRequest(`${board.url}/api/v1${path}`, { method, headers, agent: false });
    request.on("error", () => {}).write("{");
    onTestFinished(() => void request.destroy());
    return request;
  }

  it("takes a 100 KB symbol and 500 frames", async () => {
    const frames = Array.from({ length: 500 }, (_, n) => ({ function: `level_${n}()`, file: "deep.cu", line: n + 1 }));
    frames[0].function = `fill<${"Pair<int, ".repeat(10_000)}int${">".repeat(10_000)}>(int*)`;
    const site = fault("fill", 1, 1, { stacks: [{ role: "device", label: "Device", frames }] });
    const { findings } = await send(board, uploadOf(newSlug(), [runOf([site])]));
    expect(findings).toMatchObject([{ location: { file: "deep.cu", line: 1 } }]);
  });

  it.each([
    ["PUT", addressOf(anUpload()), 256 * 2 ** 20],
    ["POST", "/projects/solver/logs", 16 * 2 ** 30],
    ["POST", "/projects", 2 ** 20],
  ])("refuses a %s to %s that says it is too large, without waiting for it", async (method, path, limit) => {
    const [response] = await once(begin(method, path, limit + 1), "response");
    expect(response.statusCode).toBe(413);
  });

  it("refuses a compression bomb, and JSON that is all brackets", async () => {
    const bomb = Buffer.concat(Array(4096).fill(gzipSync(Buffer.alloc(2 ** 20, " "))));
    const put = (body: Buffer) =>
      board.api("PUT", addressOf(anUpload()), body, { authorization, "content-encoding": "gzip" });
    expect(await put(bomb)).toMatchObject(refusal(413, "larger than 256 MiB"));
    expect(await put(gzipSync("[".repeat(10_000_000)))).toMatchObject(refusal(413, "nested more than 64 deep"));
    expect((await send(board, anUpload())).findings).toHaveLength(1);
  });

  it("asks for an upload again later while it has too many in hand, and takes it once their senders are gone", async () => {
    const stalled = Array.from({ length: IN_HAND.requests + 1 }, () => begin("PUT", addressOf(anUpload()), 100));
    const put = (upload = anUpload()) => board.api("PUT", addressOf(upload), upload);
    const patience = { timeout: 120_000, interval: 200 };
    // Asking any sooner would take the place of one of them.
    await new Promise((resolve) => stalled.forEach((request) => request.on("response", resolve)));
    expect(await put()).toMatchObject(refusal(429, "too many uploads in hand"));
    for (const request of stalled) request.destroy();
    await expect.poll(() => put(), patience).toMatchObject({ status: 201 });
  });

  it("stores nothing of logs whose senders go away, and reads the next", async () => {
    const slug = newSlug();
    for (let sender = 0; sender < 9; sender++) {
      const request = begin("POST", `/projects/${slug}/logs`, 2 ** 30);
      await new Promise((resolve) => request.write(recording("memcheck-elsewhere.log"), resolve));
      await board.api("GET", "/health");
      request.destroy();
    }
    await board.api("POST", `/projects/${slug}/logs`, recording("memcheck-overrun.log"));
    expect((await list(board, slug)).total).toBe(1);
  });
});

it("past its rate a sender is told when to come back, and an agent keeps its result until then", async () => {
  const own = await startBoard({ env: { RACEBOARD_WRITES_A_MINUTE: "1" } });
  onTestFinished(() => own.stop());
  const write = () => fetch(`${own.url}/api/v1/projects`, { method: "POST", headers: { authorization }, body: "{}" });
  const raceboard = (args: string[], token: string) =>
    execa(process.execPath, [join(packageRoot(), "bin/raceboard.js"), ...args, "--upload-timeout", "10"], {
      ...{ input: recording("memcheck-overrun.log"), cwd: own.home, reject: false, extendEnv: false },
      env: { ...own.env, RACEBOARD_URL: own.url, RACEBOARD_TOKEN: token },
    });

  expect((await write()).status).toBe(400);
  const refused = await write();
  expect([refused.status, Number(refused.headers.get("retry-after")) > 0]).toEqual([429, true]);
  expect((await own.api("GET", "/projects")).status).toBe(200);

  const { stderr } = await raceboard(["import", "--project", "solver", "-"], ADMIN_TOKEN);
  expect(stderr).toMatch(/429: more than 1 writes a minute[^]*waits for `raceboard upload`/);
  expect((await raceboard(["upload"], own.localToken)).exitCode).toBe(0);
  expect((await list(own, "solver")).total).toBe(1);
});
