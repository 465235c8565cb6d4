// Judges what unmodified.sh left of one group of programs.
import { join } from "node:path";
import { expect, test } from "vitest";
import { correctPrograms, programsFor, pythonPrograms, type Program, type Variant } from "../native/harness/labels";
import { testPrograms } from "../native/harness/run";
import { readResult } from "./pack";

const forStreams = () => programsFor("gpu").filter(({ name }) => !name.startsWith("kernels/"));

function testLabelled(programs: Program[], folder: string) {
  testPrograms(programs, { rebuilt: false, observed: true }, (program, variant) =>
    readResult(folder, program, variant),
  );
}

function testCorrect(folder: string) {
  for (const program of correctPrograms()) {
    test(`${program.name} is clean, checked in full, and computes what it does without CuSan`, async () => {
      const plain = await readResult(join(folder, "plain"), program, "fixed");
      const { sites, reasons, counters, output } = await readResult(folder, program, "fixed");
      expect({ sites, reasons }, output).toEqual({ sites: [], reasons: [] });
      expect(counters, output).toMatchObject({ uncheckedLaunches: 0 });
      expect(counters?.observedLaunches, output).toBeGreaterThan(0);
      const checksum = /^checksum .*/m.exec(plain.output)?.[0];
      expect(checksum, plain.output).toBeDefined();
      expect(output.split("\n")).toContain(checksum);
    });
  }
}

/** A comparison: all that is asked of the peer is that it ran. */
function scoreTorchSanitizer(folder: string) {
  test("PyTorch's own sanitizer has a verdict on each program", async () => {
    const found: Record<Variant, string[]> = { racy: [], fixed: [] };
    const programs = pythonPrograms();
    for (const program of programs) {
      for (const variant of program.variants) {
        const { output, reasons } = await readResult(folder, program, variant);
        if (output.includes("CSAN detected a possible data race")) found[variant].push(program.name);
        else
          expect(
            reasons.map(({ code }) => code),
            output,
          ).not.toContain("program-failed");
      }
    }
    console.log(`Of ${programs.length} pairs, it reported`, found);
  });
}

const JUDGES: Record<string, (folder: string) => void> = {
  nvcc: (folder) =>
    testLabelled(
      forStreams().filter(({ ranks }) => ranks === 0),
      folder,
    ),
  mpi: (folder) =>
    testLabelled(
      forStreams().filter(({ ranks }) => ranks > 0),
      folder,
    ),
  python: (folder) => testLabelled(pythonPrograms(), folder),
  correct: testCorrect,
  "torch-sanitizer": scoreTorchSanitizer,
};

export const GROUPS = Object.keys(JUDGES);

export const testGroup = (group: string, folder: string) => JUDGES[group](folder);
