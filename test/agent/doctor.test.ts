import { rmSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { doctorOf, fleetNode } from "./support/fleet";

async function serve(answer: RequestListener) {
  const server = createServer(answer);
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, server };
}

test("a node that can run is ready, and hears of what waits in its spool", async () => {
  const node = fleetNode();
  await node.raceboard(["run", "--", "true"]);
  const { exitCode, stdout } = await node.raceboard(["doctor"]);
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/✓ driver +580.65, for CUDA up to 13.0\n✓ gpus +2 × NVIDIA H100\n✓ compute-sanitizer +2025.3/);
  expect(stdout).toMatch(/! waiting +1 result not uploaded\n +→ raceboard upload/);
  expect(node.spooled()).toHaveLength(1);
});

test("a bare node is told of each thing that it lacks, and how to get it", async () => {
  const node = fleetNode([]);
  rmSync(join(node.bin, "compute-sanitizer"));
  const { exitCode, ready, failed, checks } = await doctorOf(node, ["--spool", `${node.write("file", "")}/spool`]);
  expect([exitCode, ready, failed]).toEqual([3, false, ["driver", "gpus", "compute-sanitizer", "spool"]]);
  for (const name of failed) expect(checks[name].fix).toBeTruthy();
  expect((await doctorOf(node, ["--tool", "cusan"])).checks["compute-sanitizer"].status).toBe("warning");
});

test("a driver that is too old or half upgraded, and a job with no GPU, each have their own advice", async () => {
  const node = fleetNode();
  const hidden = await doctorOf(node, [], { CUDA_VISIBLE_DEVICES: "" });
  expect([hidden.failed, hidden.checks.gpus.detail]).toEqual([["gpus"], expect.stringContaining("names none")]);
  node.program("nvidia-smi", "echo 'Driver Version: 550.54  CUDA Version: 12.4'");
  const old = (await doctorOf(node)).checks["compute-sanitizer"];
  expect(old).toMatchObject({ status: "failed", detail: expect.stringContaining("CUDA 13, and the driver runs 12.4") });
  node.program("nvidia-smi", "echo 'Failed to initialize NVML: Driver/library version mismatch'; exit 18");
  expect((await doctorOf(node)).checks.driver.fix).toContain("restart");
});

test("another server, a clock that is off and a board that is down are told apart", async () => {
  const node = fleetNode();
  const check = (RACEBOARD_URL: string) => doctorOf(node, [], { RACEBOARD_URL });
  const other = await serve((_, response) => response.end("<html>Welcome</html>"));
  expect((await check(other.url)).checks.board.detail).toContain("is not a working board");

  const date = new Date(Date.now() - 3_600_000).toUTCString();
  const { url, server } = await serve((_, response) => response.setHeader("date", date).end('{"status":"ok"}'));
  const { failed, checks } = await check(url);
  expect([failed, checks.clock.detail]).toEqual([["token"], expect.stringMatching(/^36\d\d s ahead/)]);
  server.removeAllListeners("request").on("request", ({ socket }) => socket.destroy());
  expect((await check(url)).checks.board).toMatchObject({
    status: "failed",
    detail: expect.stringContaining("reached"),
  });
});

test("a board that hangs up or stays silent is told of, by doctor and by the commands that ask it", async () => {
  const node = fleetNode();
  const dropping = { RACEBOARD_URL: (await serve((request) => request.socket.destroy())).url };
  expect((await doctorOf(node, [], dropping)).failed).toContain("board");
  expect(await node.raceboard(["export", "--format", "sarif"], { env: dropping })).toMatchObject({
    exitCode: 3,
    stderr: expect.stringMatching(/cannot reach .*(hang up|ECONNRESET)/),
  });
  const silent = { RACEBOARD_URL: (await serve(() => undefined)).url };
  expect((await doctorOf(node, ["--upload-timeout", "0.2s"], silent)).checks.board.detail).toContain("timeout");
});
