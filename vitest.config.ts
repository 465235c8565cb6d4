import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { SHORT_LIVED } from "./test/support/short-lived.js";

/** What takes minutes, slowest first. The rest follows by size, and fills the gaps at the end. */
const SLOW = [
  "native/programs",
  "package/install",
  "native/toolchain-older",
  "app/on-postgres",
  "app/api",
  "faults/",
  "native/",
  "package/",
  "deployment/",
  "agent/fleet/",
  "browser/",
  "app/",
  "agent/",
];

function rank({ moduleId }: TestSpecification) {
  const index = SLOW.findIndex((start) => moduleId.startsWith(`${import.meta.dirname}/test/${start}`));
  return index < 0 ? SLOW.length : index;
}

class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    include: ["test/**/*.test.{ts,tsx}"],
    // Files run side by side, so each takes free ports and temporary folders of its own.
    // Many wait for timers or the disk half of the time, so each core takes two.
    maxWorkers: availableParallelism() * 2,
    execArgv: SHORT_LIVED,
    setupFiles: ["test/support/keep-apart.ts"],
    sequence: { sequencer: SlowestFirst },
    // Tests start real boards, browsers and compilers. These limits only catch hangs.
    testTimeout: 600_000,
    hookTimeout: 1_200_000,
  },
});
