import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { describeWith } from "../../support/needs";
import { IDIOMS, randomBodies, sourceOf } from "../extents/kernels";
import { BUILD, buildPlain, PREFIX, toolchain } from "../harness/build";

const SEED = Number(process.env.CUSAN_SEED ?? 1);
const source = join(BUILD, "bounds", `kernels-${SEED}.cpp`);
const flags = ["-w", "-fwrapv", "-I", join(import.meta.dirname, "..", "extents")];
/** Each reads `data`, and writes wherever it touched `p`. */
const bodies = Object.fromEntries(
  Object.entries({ ...IDIOMS, ...randomBodies(SEED, 120) }).map(([name, body]) => [
    name,
    `if (data[15] == 99) return; ${body.replaceAll("READ", "WRITE")}`,
  ]),
);
const COMMON = [
  "guard",
  "gridStride",
  "wideGridStride",
  "rowForEachBlock",
  "matrix",
  "stencil",
  "volume",
  "firstThread",
];

/** A line for each kernel that bounds its writes, as bounds.cpp reads it. */
function boundsIn(module: string) {
  return [...module.matchAll(/^define .*ptx_kernel .*?@(\w+)\([^]*?^}/gm)].flatMap(([body, name]) => {
    const [, stores, table] =
      /@__cusan_lacks_bounds([^]*)@__cusan_bound_writes.*?(@__cusan_steps[.\d]*)/.exec(body) ?? [];
    if (!table) return [];
    const inputs = stores.matchAll(/%(n\w+id\.\w);[^]*?store|(?:sext i32|ptrtoint ptr) %(\d) /g);
    const words = module
      .split(`\n${table} = `)[1]
      .split("\n")[0]
      .matchAll(/i64 (-?\d+)/g);
    return [[name, ...[...inputs].map((it) => it[1] ?? it[2]), ":", ...[...words].map((it) => it[1])].join(" ")];
  });
}

describeWith(["clang", "CUDA"], "the bounds of a launch's writes, against running its threads on the CPU", () => {
  test("hold every byte written, and leave other arrays clear in common kernels", async () => {
    await toolchain();
    mkdirSync(join(source, ".."), { recursive: true });
    writeFileSync(source, sourceOf(bodies));
    const device = ["-x", "cuda", "--cuda-device-only", "--cuda-gpu-arch=sm_80", "-nocudainc", "-nocudalib"];
    // The probes of relocatable code are not inlined, so their calls can be read.
    const probes = ["--cusan-kernels", "-fgpu-rdc", "-O2", "-S", "-emit-llvm", source, "-o", "-"];
    const [program, module] = await Promise.all([
      buildPlain("bounds", [join(import.meta.dirname, "bounds.cpp"), source], flags),
      execa(join(PREFIX, "bin", "cusan-clang++"), [...device, ...flags, ...probes]),
    ]);
    const { stdout } = await execa(program, { input: boundsIn(module.stdout).join("\n") });
    const verdicts = stdout.split("\n").map((line) => line.split(/ (.*)/));
    const wrong = verdicts.filter(([, verdict]) => verdict !== "tight" && verdict !== "loose");
    expect(wrong.map(([name, verdict]) => `${name} ${verdict}: ${bodies[name]}`)).toEqual([]);
    const tight = verdicts.filter(([, verdict]) => verdict === "tight").map(([name]) => name);
    expect(tight).toEqual(expect.arrayContaining(COMMON));
    expect(tight.length).toBeGreaterThan(70);
  });
});
