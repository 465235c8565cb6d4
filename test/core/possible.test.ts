import { expect, test } from "vitest";
import { sentenceOf, titleOf } from "@/core/identity/describe";
import type { Report } from "@/core/schema/report";

const race: Report = {
  tool: "tsan",
  kind: "host-race",
  severity: "error",
  message: "data race",
  accesses: [
    { direction: "write", stream: "stream 1", operation: "kernel scatter, argument 1" },
    { direction: "read", stream: "stream 2", operation: "cudaMemcpyAsync" },
  ],
  stacks: [],
  raw: "",
};

test("a race on bytes that a kernel only may touch says so in its title and its sentence", () => {
  const possible: Report = { ...race, severity: "warning", possible: true };
  expect(titleOf(possible)).toBe("Possible stream race");
  expect(sentenceOf(possible)).toMatch(/^It is possible that kernel scatter \(argument 1\) on stream 1 wrote/);
  expect(titleOf(race)).toBe("Stream race");
  expect(sentenceOf(race)).not.toMatch(/possible/i);
});
