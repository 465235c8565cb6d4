import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, test } from "vitest";
import { describeWith } from "../../support/needs";
import { PREFIX, toolchain } from "../harness/build";

const SOURCE = join(import.meta.dirname, "probed.cu");
const KINDS = ["", "volatile ", "block atomic ", "atomic "].flatMap((how) => [`${how}read`, `${how}write`]);
const SYNCS = ["unprobed", "exchange", "warp", "barrier", "block fence", "fence", "some of block", "unknown", "exit"];

async function compile(...flags: string[]) {
  await toolchain();
  const device = ["--cuda-gpu-arch=sm_90", "--cuda-device-only", "-nocudainc", "-nocudalib", "-S", "-emit-llvm"];
  return (await execa(join(PREFIX, "bin", "cusan-clang++"), [...device, ...flags, SOURCE, "-o", "-"])).stdout;
}

const bodyOf = (module: string, name: string) => new RegExp(`^define .*@${name}\\([^]*?^}`, "m").exec(module)![0];

/** A kernel's calls to probes, in words, with the number of each one's site. */
function probesOf(module: string, kernel: string) {
  return [...bodyOf(module, kernel).matchAll(/call void @__cusan_(\w+)\((.*)\)/g)].map(([, name, list]) => {
    const numbers = list.split(", ").map((argument) => Number(argument.split(" ").at(-1)));
    if (name === "unprobed_call") return { words: "unprobed call", site: 0 };
    if (name === "sync") return { words: SYNCS[numbers[1]], site: 0 };
    const space = name.split("_")[1] ?? "any";
    return { words: `${KINDS[numbers[4] & 7]} ${numbers[2] || "n"} ${space}`, site: numbers[3] };
  });
}

/** What the module's note says of a site. */
function siteOf(module: string, site: number) {
  const lines = /CUSAN\.NOTE sites\.2(.*)\\00"/.exec(module)![1].split("\\0A");
  const rows = (letters: string) =>
    lines.filter((it) => new RegExp(`^[${letters}]\\\\09`).test(it)).map((it) => it.split("\\09").slice(1));
  const text = (number: string) => rows("T")[Number(number) - 1]?.[0];
  const stackOf = (frame: string): string[] => {
    const row = rows("F")[Number(frame) - 1];
    return row ? [`${text(row[0])}:${row[2]}`, ...stackOf(row[4])] : [];
  };
  const [frame, , variable, marks] = rows("SK")[site - 1];
  return { stack: stackOf(frame), variable: text(variable), intended: marks === "1" };
}

const lineOf = (text: string) => readFileSync(SOURCE, "utf8").split(text)[0].split("\n").length;

describeWith(["clang", "CUDA"], "the kernel pass", () => {
  test("adds no probe without --cusan-kernels", async () => {
    expect(await compile("-O2")).not.toMatch(/__cusan_(enter|access|context)/);
  });

  test("in relocatable code, offers the copies that a call cannot name, and looks for them", async () => {
    const module = await compile("-O2", "--cusan-kernels", "-fgpu-rdc");
    const offers = /^@__cusan_offers_.*/m.exec(module)![0];
    expect(offers).toContain("ptr @_Z4hereIiEvPT_, ptr @__cusan_probed__Z4hereIiEvPT_");
    expect(offers).not.toContain("elsewhere");
    expect(bodyOf(module, "__cusan_probed__Z9elsewhereIiEvPT_")).toContain("@__cusan_find_copy");
    expect(bodyOf(module, "unknownTarget")).toContain("@__cusan_find_copy");
    // Probes would cost it blocks that it waits for.
    expect(probesOf(module, "waitsInBounds")).toEqual([]);
    expect(module).toContain("\\094\\09waitsInBounds");
  });

  for (const level of ["-O0", "-O3"]) {
    let module: string;
    beforeAll(async () => void (module = await compile(level, "--cusan-kernels")));

    test.each([
      ["leaves private memory alone", "privateOnly", []],
      ["lets the write of an update stand for its read", "update", ["write 4 global"]],
      ["drops shared reads that no write is beside", "tiled", ["write 4 shared", "barrier", "write 4 global"]],
      ["keeps them without the barrier", "untiled", ["write 4 shared", "read 4 shared", "write 4 global"]],
      ["probes both sides of a copy", "copy", ["read n any", "write n any"]],
      ["tells atomics by their scope", "scopes", ["block atomic write 4 any", "atomic write 4 any"]],
      ["reads inline PTX", "assembly", ["fence", "atomic write 8 any", "block atomic read 4 any", "some of block"]],
      ["takes cache hints as volatile", "hints", ["volatile read 4 any", "volatile write 4 any"]],
      ["tells of a call that it cannot follow", "unknownTarget", ["unprobed call", "unknown"]],
    ])(`at ${level} %s`, (_, kernel, expected) => {
      expect(probesOf(module, kernel).map(({ words }) => words)).toEqual([...expected, "exit"]);
    });

    test(`at ${level} takes the first read of a swap's loop as atomic`, () => {
      expect(probesOf(module, "retry")[0].words).toBe("atomic read 4 any");
    });

    test(`at ${level} lets every block of a kernel that spins run at once`, () => {
      const attributesOf = (kernel: string) => {
        const group = / #(\d+)/.exec(bodyOf(module, kernel))![1];
        return new RegExp(`^attributes #${group} .*`, "m").exec(module)![0];
      };
      expect(attributesOf("waits")).toContain('"nvvm.maxnreg"="32"');
      expect(attributesOf("retry")).not.toContain('"nvvm.maxnreg"="32"');
    });

    test(`at ${level} leaves a __grid_constant__ parameter where it is`, () => {
      const kernel = bodyOf(module, "gridConstant");
      expect(kernel).toContain("@__cusan_sync");
      expect(kernel).not.toMatch(/alloca %struct.Map/);
    });

    test(`at ${level} notes each site's stack, variable and mark`, () => {
      const first = (kernel: string) => siteOf(module, probesOf(module, kernel)[0].site);
      const stack = [`put:${lineOf("*cell = 1")}`, `inlined:${lineOf("put(out)")}`];
      expect(first("inlined")).toEqual({ stack, variable: undefined, intended: false });
      expect(first("tiled").variable).toBe("tile");
      expect(first("marked").intended).toBe(true);
    });
  }
});
