import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { loadAddon, type Addon } from "@/agent/shared/addon";
import { siteToken } from "@/core/identity/token";
import { describeWith } from "../support/needs";
import { scratchFolder } from "./harness/run";

const BUILD_SCRIPT = join(import.meta.dirname, "../../scripts/build-addon.js");

test("with no compiler, building the addon says so and succeeds", async () => {
  const { stdout } = await execa(process.execPath, [BUILD_SCRIPT], { env: { PATH: scratchFolder(), CXX: "" } });
  expect(stdout).toContain("not built");
});

describeWith(["g++"], "the addon", () => {
  let addon: Addon;
  beforeAll(async () => {
    await execa(process.execPath, [BUILD_SCRIPT]);
    addon = loadAddon()!;
  });

  async function programWithBuildId(id: string) {
    const path = join(scratchFolder(), "program");
    await execa("g++", ["-xc++", "-", `-Wl,--build-id=0x${id}`, "-o", path], { input: "int main() {}" });
    return path;
  }

  test("the board's token is the runtime's, for any PC and kind", () => {
    const pcs = fc.bigInt({ min: 0n, max: 2n ** 64n - 1n });
    fc.assert(
      fc.property(pcs, fc.nat(255), (pc, kind) => siteToken(pc, kind) === addon.siteToken(pc, kind)),
      { seed: 1, numRuns: 5000 },
    );
    expect(() => addon.siteToken(2n ** 64n, 0)).toThrow("64 unsigned bits");
  });

  test("demangles what is mangled and leaves the rest", () => {
    expect(["_Z4fillPii", "f", "_Zbroken"].map(addon.demangle)).toEqual(["fill(int*, int)", "f", "_Zbroken"]);
  });

  test("reads a build id, and nothing from what is no ELF file", async () => {
    expect(addon.readElf(await programWithBuildId("00c0ffee"))).toEqual({ buildId: "00c0ffee", instrumented: false });
    for (const path of [BUILD_SCRIPT, import.meta.dirname, "missing"]) expect(addon.readElf(path)).toBeNull();
  });

  test("survives damaged and truncated ELF files", async () => {
    const path = await programWithBuildId("00c0ffee");
    const whole = readFileSync(path);
    // The headers lie at both ends.
    const edits = fc.array(fc.tuple(fc.integer({ min: -2000, max: 1000 }), fc.nat(255)), { maxLength: 200 });
    const property = fc.property(edits, fc.option(fc.nat(whole.length)), (changes, length) => {
      const damaged = Buffer.from(whole);
      for (const [at, byte] of changes) damaged[(at + whole.length) % whole.length] = byte;
      writeFileSync(path, damaged.subarray(0, length ?? whole.length));
      return addon.readElf(path)?.instrumented !== true;
    });
    fc.assert(property, { seed: 2, numRuns: 500 });
  });
});
