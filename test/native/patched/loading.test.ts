// What a run says of kernels that were not rebuilt. The stand-in runs no kernel, and has no memory for a shadow.
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { describeWith } from "../../support/needs";
import { cached, hashOf, toolkit } from "../harness/cache";
import { PROGRAMS } from "../harness/labels";
import { detect } from "../harness/run";
import { standInEnv } from "../harness/stand-in";

const SOURCE = join(PROGRAMS, "kernels", "exit-without-waiting.cu");
const WITHOUT_PTX = "-gencode=arch=compute_90,code=sm_90";

async function built(name: string, flags: string[]) {
  const command = [(await toolkit()).nvcc, "-cudart=shared", "--no-compress", "-I", PROGRAMS, SOURCE];
  return cached(name, hashOf([SOURCE]), [...command, ...flags]);
}

/** The same code, `main` too, in a library of that name. */
async function builtInto(name: string) {
  const library = await built(name, [WITHOUT_PTX, "-shared", "-Xcompiler=-fPIC"]);
  return cached("program", library, ["g++", library, "-Wl,--allow-shlib-undefined", `-Wl,-rpath,${dirname(library)}`]);
}

async function unchecked(program: string, env: Record<string, string> = {}) {
  const settings = Object.entries({ CUSAN_KERNELS: "exact", ...env }).map((pair) => pair.join("="));
  const { notes = [] } = await detect(["env", ...settings, program], await standInEnv());
  return notes.filter((note) => /^Kernel \S+ was not checked for races/.test(note));
}

describeWith(["g++", "CUDA"], "with CUSAN_KERNELS, a program that nvcc built", () => {
  test("has each launched kernel without PTX named, unless it is excluded or checking is off", async () => {
    const program = await built("program", [WITHOUT_PTX]);
    const { reasons, notes } = await detect([program], { ...(await standInEnv()), CUSAN_KERNELS: "exact" });
    expect(notes).toContainEqual(expect.stringMatching(/^Kernel \w+ was not checked for races: .*-lineinfo/));
    expect(reasons.map(({ code }) => code)).toContain("tool-failed");
    expect(await unchecked(program, { CUSAN_KERNELS_EXCLUDE: "*" })).toEqual([]);
    expect(await unchecked(program, { CUSAN_KERNELS: "off" })).toEqual([]);
  });

  test("has a module with -lineinfo probed, or says what that lacked", async () => {
    const program = await built("program", [WITHOUT_PTX, "-lineinfo"]);
    expect(await unchecked(program)).toEqual([]);
    expect(await unchecked(program, { CUSAN_CACHE: "/dev/null/none", TMPDIR: "/dev/null/none" })).toEqual([
      expect.stringContaining("TMPDIR"),
    ]);
  });

  test("has a vendor's kernels left out, unless they are asked for", async () => {
    const vendors = await builtInto("libcufft.so");
    expect(await unchecked(vendors)).toEqual([]);
    expect(await unchecked(vendors, { CUSAN_KERNELS_INCLUDE: "*" })).toHaveLength(1);
    expect(await unchecked(await builtInto("libsolver.so"))).toHaveLength(1);
  });
});
