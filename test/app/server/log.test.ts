import { expect, it, onTestFinished, vi } from "vitest";
import { configureLog, log, type LogSettings, requestIds } from "@/app/_server/platform/telemetry/log";

function written(settings: LogSettings, work: () => void) {
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  configureLog(settings);
  work();
  return write.mock.calls.map(([line]) => line);
}

it("tells of an error without the row or the client that the database hangs on it", () => {
  const err = Object.assign(new Error("duplicate key"), {
    code: "23505",
    detail: "secret",
    client: { password: "secret" },
  });
  const [line] = written({ level: "info", format: "json" }, () =>
    requestIds.run("r1", () => log.error({ err }, "failed")),
  );
  expect(JSON.parse(`${line}`)).toMatchObject({ requestId: "r1", err: { code: "23505", message: "duplicate key" } });
  expect(line).not.toContain("secret");
});

it("is one plain line a trouble on a terminal, whatever an error quotes", () => {
  const lines = written({ level: "warn", format: "text" }, () => {
    log.info("started");
    log.warn({ err: new Error("bad \x1b[2J\nname"), status: 503 }, "lost");
  });
  expect(lines).toEqual([expect.stringMatching(/^\d\d:\d\d:\d\d warn {2}lost: bad {2}\[2J name status=503\n$/)]);
});
