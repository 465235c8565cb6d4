import { readFileSync } from "node:fs";
import { describeWith } from "../support/needs";
import { buildWithNvcc } from "./harness/build";
import { programsFor } from "./harness/labels";
import { detect, testPrograms } from "./harness/run";
import { standInEnv } from "./harness/stand-in";

/** With no GPU there is nothing to observe, and nvcc leaves no formulas. */
const LAUNCHES = /<<<|fill<|Filling|thrust::/;

const programs = programsFor("stand-in").filter(
  ({ source, host }) => !host && !LAUNCHES.test(readFileSync(source, "utf8")),
);

for (const withMpi of [false, true]) {
  const chosen = programs.filter(({ ranks }) => ranks > 0 === withMpi);
  if (chosen.length === 0) continue;
  const name = `the labelled ${withMpi ? "MPI " : ""}programs that launch no kernel, built by nvcc and unmodified`;
  describeWith(withMpi ? ["g++", "CUDA", "MPI"] : ["g++", "CUDA"], name, () => {
    testPrograms(chosen, { rebuilt: false, observed: false }, async (program, variant) =>
      detect([...program.launcher, await buildWithNvcc(program)], { ...(await standInEnv()), VARIANT: variant }),
    );
  });
}
