/** When a tool that had nothing to check proves that a target uses no GPU. */
import { basename } from "node:path";
import { findExecutable, MPI_LAUNCHER } from "@/agent/shared/programs";
import { leavesOutProcesses } from "../runners/sanitizer-flags";
import type { ListedTarget } from "./listed-target";
import type { Job } from "./results";

/** These have a daemon start the program, so it is no child of the tool. */
const THROUGH_A_DAEMON = /^(srun|sbatch|jsrun|lrun|aprun|ibrun|mpirun_rsh|ssh|docker|podman)$/;
const FLUX_COMMAND = /^(run|submit|batch|alloc|mini)$/;
const NAMES_HOSTS = /^--?(H|f|rf|hosts?|hostfile|machine|machinefile|rankfile|app|configfile|nolocal)(=|$)/;

/** Why the tool may have missed a CUDA call of the target. Undefined if it would have seen any. */
export function blindSpotOf({ target, choice }: Job): string | undefined {
  if (choice.tool === "cusan") return "CuSan does not see a process that drops LD_PRELOAD";
  if (leavesOutProcesses(choice.toolArgs)) return "the tool was told to leave processes out";
  const word = remoteLaunchIn(target);
  return word && `with ${word} the program may run where the tool cannot follow`;
}

/** The word by which a command, or a shell's line inside it, may start processes elsewhere. */
function remoteLaunchIn({ command, cwd }: ListedTarget): string | undefined {
  const words = command.join(" ").split(/[\s;&|()]+/);
  let isLaunchersFlag = false;
  return words.find((word, i) => {
    const name = basename(word);
    if (MPI_LAUNCHER.test(name) || word === ":") isLaunchersFlag = true;
    else if (word.includes("/") && findExecutable(word, [], cwd)) isLaunchersFlag = false;
    if (name === "flux") return FLUX_COMMAND.test(words[i + 1] ?? "");
    return THROUGH_A_DAEMON.test(name) || (isLaunchersFlag && NAMES_HOSTS.test(word));
  });
}
