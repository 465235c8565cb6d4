import { readFileSync } from "node:fs";
import { describeWith } from "../support/needs";
import { buildWithNvcc } from "./harness/build";
import { programsFor } from "./harness/labels";
import { detect, testPrograms } from "./harness/run";
import { observingEnv } from "./harness/stand-in";

/** The stand-in observer knows program.h's kernels, and those that formulas do not decide. */
const OTHER_KERNELS = /__global__|thrust::/;
const LAUNCHES = /<<<|fill<|Filling/;
/** Most programs with launches differ only in their order, which the rebuilt ones test. CUSAN_PROGRAMS runs any. */
const CHOSEN =
  /in-a-loop|indices-change|read-after-launch|captured-branches|changed-arguments|kernel-during-receive|scatters|table/;

const programs = programsFor("stand-in").filter(({ name, source, host, unproved, flags }) => {
  const text = readFileSync(source, "utf8");
  if (host || flags.includes("-fgpu-rdc") || (OTHER_KERNELS.test(text) && unproved.length === 0)) return false;
  return !LAUNCHES.test(text) || CHOSEN.test(name) || process.env.CUSAN_PROGRAMS;
});

for (const withMpi of [false, true]) {
  const chosen = programs.filter(({ ranks }) => ranks > 0 === withMpi);
  if (chosen.length === 0) continue;
  const name = `the labelled ${withMpi ? "MPI " : ""}programs, built by nvcc and unmodified`;
  describeWith(withMpi ? ["g++", "CUDA", "MPI"] : ["g++", "CUDA"], name, () => {
    testPrograms(chosen, { rebuilt: false, observed: true }, async (program, variant) =>
      detect([...program.launcher, await buildWithNvcc(program)], { ...(await observingEnv()), VARIANT: variant }),
    );
  });
}
