import { expect, test } from "vitest";
import { gpuNode } from "./support/node";

test("a Node that is too old is named, and is not taken for a finding", async () => {
  const node = gpuNode();
  const env = { NODE_OPTIONS: `--require ${node.write("old.cjs", "delete process.getBuiltinModule;")}` };
  const { exitCode, stderr } = await node.raceboard(["--version"], { env });
  expect(exitCode).toBe(2);
  expect(stderr).toContain("needs Node 20 from 20.19, or Node 22.3 or later");
});
