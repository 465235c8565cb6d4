import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, expect, test } from "vitest";
import { writeNative } from "@/core/suppressions/native";
import { logOf } from "../core/logs";
import { RACEBOARD, userEnv } from "../support/board";

const [FINDINGS, RULES, ROUNDS] = [20_000, 1000, 3];
const cwd = mkdtempSync(join(tmpdir(), "raceboard-rules-"));
afterAll(() => rmSync(cwd, { recursive: true }));

const report = (n: number) => [
  "Uninitialized __global__ memory read of size 4 bytes",
  `    at solver::kernel_${n}_step(int *, int)+0x80 in /builds/solver/src/part_${n}/stencil.cu:${10 + (n % 900)}`,
  "    by thread (0,0,0) in block (0,0,0)",
  "    Address 0x7f0000000000",
  "    Saved host backtrace up to driver entry point at kernel launch time",
  `        Host Frame: solver::launch_${n % 50}(double) in /builds/solver/src/grid.cu:211 [0x8f12] in libsolver.so`,
  "        Host Frame: main in /builds/solver/src/main.cu:67 [0x93a8] in solver",
  "",
];

/** Each rule fits one finding, so that nearly all findings are held against all rules. */
const SORTS: Record<string, (n: number) => object> = {
  functions: (n) => ({ function: `kernel_${n}_step` }),
  "globs, with a kind and an expiry": (n) => ({
    kind: ["uninitialized-read"],
    function: `*_${n}_s*`,
    expires: "2999-01-01",
  }),
  folders: (n) => ({ file: `src/part_${n}/` }),
  "records of compute-sanitizer": (n) => ({
    record: `<record><kind>Initcheck</kind><where><func>.*_${n}_step</func></where></record>`,
  }),
};

async function secondsWith(file: string, gating: number) {
  const args = ["import", "--project", "bench", "--suppression-file", file, "solver.log"];
  const { stdout, durationMs } = await execa(RACEBOARD, args, {
    cwd,
    env: userEnv(cwd),
    extendEnv: false,
    reject: false,
  });
  expect(stdout).toContain(gating === FINDINGS ? "20,000 findings" : `20,000 findings, ${gating} gating`);
  return durationMs / 1000;
}

test("1,000 rules at most double the time of an agent with 20,000 findings", async () => {
  writeFileSync(join(cwd, "solver.log"), logOf(...Array.from({ length: FINDINGS }, (_, n) => report(n))));
  const files = [
    [],
    ...Object.values(SORTS).map((sort) =>
      Array.from({ length: RULES }, (_, i) => ({ ...sort(i * 20), reason: "Known" })),
    ),
  ];
  files.forEach((rules, i) => writeFileSync(join(cwd, `${i}.yaml`), writeNative(rules)));
  const seconds = files.map(() => Infinity);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [i, rules] of files.entries()) {
      seconds[i] = Math.min(seconds[i], await secondsWith(`${i}.yaml`, FINDINGS - rules.length));
    }
  }
  const rows = ["none", ...Object.keys(SORTS)].map((rules, i) => ({
    rules,
    seconds: +seconds[i].toFixed(2),
    ratio: +(seconds[i] / seconds[0]).toFixed(2),
  }));
  console.table(rows);
  for (const { rules, ratio } of rows) expect.soft(ratio, rules).toBeLessThanOrEqual(2);
});
