import { beforeAll } from "vitest";
import { describeWith } from "../support/needs";
import { observingEnv, standInEnv } from "./harness/stand-in";
import { programsFor } from "./harness/labels";
import { runProgram, testPrograms } from "./harness/run";

function onStandIn(withMpi: boolean) {
  const programs = programsFor("stand-in").filter(({ ranks }) => ranks > 0 === withMpi);
  if (programs.length === 0) return;
  const name = `the labelled ${withMpi ? "MPI " : ""}programs, on the stand-in`;
  describeWith(withMpi ? ["clang", "CUDA", "MPI"] : ["clang", "CUDA"], name, () => {
    beforeAll(async () => void (await standInEnv()));
    testPrograms(programs, { rebuilt: true, observed: false }, async (program, variant) =>
      runProgram(program, variant, await standInEnv()),
    );
  });
}

onStandIn(false);
onStandIn(true);

const unproved = programsFor("stand-in").filter((program) => program.unproved.length > 0);
if (unproved.length > 0) {
  describeWith(["clang", "CUDA"], "the labelled programs that formulas do not decide, with an observer", () => {
    testPrograms(unproved, { rebuilt: true, observed: true }, async (program, variant) =>
      runProgram(program, variant, await observingEnv()),
    );
  });
}
