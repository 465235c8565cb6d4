// `raceboard run --tool cusan` on programs that were not rebuilt. preloaded-programs.test.ts has the rules.
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { groupSites } from "@/core/identity/bugs";
import { shellQuote } from "@/core/base/shell";
import { fleetNode } from "../agent/support/fleet";
import { describeWith } from "../support/needs";
import { buildProgram, buildWithNvcc } from "./harness/build";
import { readProgram } from "./harness/labels";
import { detect } from "./harness/run";
import { observingEnv, standInEnv } from "./harness/stand-in";

const late = readProgram("streams/late-in-a-loop");

describeWith(["g++", "CUDA"], "a program that nvcc built", () => {
  test("fails the job with its race, says how its launches were checked, and can be reproduced", async () => {
    const node = fleetNode();
    const { PATH, CUDA_HOME = "", CUSAN_CACHE } = process.env;
    const env = { ...(await observingEnv()), PATH: `${node.bin}:${PATH}`, CUDA_HOME, CUSAN_CACHE };
    const { exitCode, all } = await node.raceboard(["run", "--tool", "cusan", "--", await buildWithNvcc(late)], {
      env,
    });
    expect(exitCode, String(all)).toBe(1);
    expect(all).toMatch(/launches: \d\d? observed, 5\d\d reused, 0 proved, 0 unchecked/);
    const { reproduce = [], settings } = node.lastRun();
    expect(settings).toMatchObject({ host: "pinned", launches: "observed" });
    const options = { cwd: node.cwd, env: { ...node.env, ...env }, extendEnv: false, reject: false };
    expect((await execa("sh", ["-c", shellQuote(reproduce)], options)).exitCode).toBe(1);
  });

  test("says that host code was not checked on the managed memory that it uses", async () => {
    const { notes } = await detect([await buildWithNvcc(readProgram("memory/managed-set"))], await observingEnv());
    expect(notes).toEqual([expect.stringMatching(/managed memory were not checked.*cusan-clang\+\+/)]);
  });

  test("is incomplete, with the cause, where the Sanitizer API refuses", async () => {
    const env = { ...(await observingEnv()), STAND_IN_REFUSAL: "another tool has subscribed" };
    const { sites, reasons, settings } = await detect([await buildWithNvcc(late)], env);
    expect({ sites, settings }).toMatchObject({ sites: [], settings: { launches: "formulas" } });
    expect(reasons[0]).toEqual({ code: "not-instrumented", message: expect.stringContaining(env.STAND_IN_REFUSAL) });
  });

  test("is incomplete on a GPU whose kernels cannot be patched, though none of its work could race", async () => {
    const env = { ...(await observingEnv()), VARIANT: "fixed", STAND_IN_PATCH_REFUSAL: "this GPU is not supported" };
    expect(await detect([await buildWithNvcc(late)], env)).toMatchObject({
      sites: [],
      reasons: [{ code: "not-instrumented", message: "No kernel was checked: this GPU is not supported." }],
    });
  });

  test.each([
    ["a wait for a flag that was reset", "reset", "what it waits for was not seen"],
    ["work after the host has passed such a wait", "passed", "unless cuStreamWaitValue32"],
    ["a read after that", "passed-read", "host code race unless cuStreamWaitValue32"],
    ["work that another process may have waited for", "process", "unless another process orders them"],
    ["reused bytes that new data may have changed", "input", "CUSAN_OBSERVE=all"],
    ["a kernel whose accesses find no room", "overflow", "kernel fill touched too much"],
    ["the branches of a graph that is not checked", "branches", "Branches that were not checked"],
    ["a read of what such a graph may write", "read", "host code"],
    ["a copy by a newer driver's call", "newer", "cuMemcpyWithAttributesAsync"],
  ])("is incomplete, with no report, for %s", async (_, step, words) => {
    const source = join(import.meta.dirname, "undecided.cu");
    const program = await buildWithNvcc({ source, flags: ["-lcuda"], ranks: 0 });
    expect(await detect([program, step], await observingEnv())).toMatchObject({
      sites: [],
      reasons: [{ code: "not-instrumented", message: expect.stringContaining(words) }],
    });
  });
});

describeWith(["g++", "clang", "CUDA"], "a rebuilt program", () => {
  test.each(["streams/late-in-a-loop", "host/read-after-launch"])(
    "has the finding of its unmodified %s",
    async (name) => {
      const program = readProgram(name);
      const rebuilt = await detect([await buildProgram(program)], await standInEnv());
      const unmodified = await detect([await buildWithNvcc(program)], await observingEnv());
      expect(groupSites([...rebuilt.sites, ...unmodified.sites]).map(({ count }) => count)).toEqual([2]);
    },
  );

  test("is checked on a node where the libraries cannot be built", async () => {
    const node = fleetNode();
    const script = node.write(
      join(node.cwd, "run.sh"),
      `#!/bin/sh\n${shellQuote([await buildProgram(late)])}\n`,
      0o755,
    );
    const { exitCode } = await node.raceboard(["run", "--tool", "cusan", "--", script], { env: await standInEnv() });
    expect(exitCode).toBe(1);
    expect(node.lastRun()).toMatchObject({ reasons: [], notes: [expect.stringContaining("g++ is not on PATH")] });
  });
});
