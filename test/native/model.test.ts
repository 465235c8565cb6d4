import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, test } from "vitest";
import { describeWith } from "../support/needs";
import { buildPlain } from "./harness/build";

describeWith(["clang", "CUDA"], "the happens-before model", () => {
  let program: string;
  beforeAll(async () => {
    const model = "../../native/runtime/engine";
    const sources = ["model_test.cpp", `${model}/order.cpp`, `${model}/access_map.cpp`];
    program = await buildPlain(
      "model_test",
      sources.map((path) => join(import.meta.dirname, path)),
      ["-O1", "-D_GLIBCXX_ASSERTIONS"],
    );
  });

  test.each([
    ["finds exactly the racy bytes of random programs", "agrees"],
    ["keeps one lane and one interval through 20,000 streams on a terabyte", "bounded"],
    ["finds the first bytes that two strided regions share", "regions"],
    ["looks for an access's neighbours among the nearest intervals alone", "around"],
    ["keeps a wait from a thread whose call began before it ended", "threads"],
    ["drops the oldest accesses, and counts them, when too many are pending", "drops"],
  ])("%s", async (_, property) => {
    expect(await execa(program, [property], { reject: false })).toMatchObject({ exitCode: 0, stdout: "" });
  });
});
