import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { describeWith, NEEDS } from "../support/needs";
import { gpuNode } from "./support/node";

const GUESTS = join(import.meta.dirname, "../fixtures/guest-logs");
const kindsOf = ({ sites }) => sites.map(({ report }) => report.kind);

describeWith(["clang"], "a program that is built with ASan and UBSan", () => {
  test("has their findings in a run that its tool calls clean", async () => {
    const node = gpuNode();
    const flags = ["-w", "-g", "-fsanitize=address,signed-integer-overflow", "-o", join(node.cwd, "faults")];
    await execa(NEEDS.clang.path!, [...flags, join(GUESTS, "faults.cpp")]);
    const cases = { heap: "host-memory-error", leak: "host-leak", ub: "undefined-behavior", none: undefined };
    for (const [name, kind] of Object.entries(cases)) {
      const { exitCode, stderr } = await node.raceboard(["run", "--", "./faults", name]);
      expect([exitCode, kindsOf(node.lastRun())[0]], stderr).toEqual([kind ? 1 : 0, kind]);
      expect(node.lastRun()).toMatchObject({ tool: "memcheck", settings: { asan: "yes", lsan: "yes", ubsan: "yes" } });
    }
  });
});

test("an assert's message and the tool's exception are one finding, wherever the tool prints", async () => {
  const node = gpuNode();
  const message = "a.cu:5: void asserts(int): block: [0,0,0], thread: [0,0,0] Assertion `n > 0` failed.";
  for (const to of [undefined, "stdout"]) {
    node.sanitizer({ replay: "memcheck-assert", to });
    await node.raceboard(["run", "--", "sh", "-c", 'echo "$0"', message]);
    expect(node.lastRun().sites).toMatchObject([{ report: { kind: "device-assert" }, count: 1 }]);
    expect(node.lastRun().settings).not.toHaveProperty("asan");
  }
});

test("output that is past a log's limits leaves a clean run clean", async () => {
  const node = gpuNode();
  const print = `process.stdout.write("x".repeat(17 << 20))`;
  expect((await node.raceboard(["run", "--", process.execPath, "-e", print])).exitCode).toBe(0);
});
