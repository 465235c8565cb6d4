/** When a tool that had nothing to check proves that a target uses no GPU. */
import { leavesOutProcesses } from "../runners/sanitizer-flags";
import type { Job } from "./results";

/** These have a daemon start the program, so it is no child of the tool. */
const THROUGH_A_DAEMON = /(?:^|[\s/;&|(])(?:srun|sbatch|jsrun|lrun|aprun|ibrun|flux|ssh|docker|podman)(?:\s|$)/;
const MPI_LAUNCHER = /(?:^|[\s/;&|(])(?:mpirun|mpiexec|orterun|prterun)[.\s]/;
const NAMES_HOSTS = /\s--?(?:H|hosts?|hostfile|machinefile|nolocal)[\s=]/;

/** Whether the tool would have seen any CUDA call of the target. CuSan sees only those that its wrappers compiled. */
export function seesEveryCall({ target, choice }: Job): boolean {
  const line = target.command.join(" ");
  const runsElsewhere = THROUGH_A_DAEMON.test(line) || (MPI_LAUNCHER.test(line) && NAMES_HOSTS.test(line));
  return choice.tool !== "cusan" && !runsElsewhere && !leavesOutProcesses(choice.toolArgs);
}
