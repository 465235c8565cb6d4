import { fstatSync } from "node:fs";

/** MPICH's mpiexec and `srun --mpi=pmi2` hand each rank an open socket, and name it in one of these. */
const VARIABLES = ["PMI_FD", "PMI2_FD"];

/** What a child gets from descriptor 3 on. Node would close the launcher's, and MPI_Init would fail. */
export function launcherDescriptors(): (number | "ignore")[] {
  const kept = VARIABLES.map((name) => Number(process.env[name])).filter((fd) => fd > 2 && isSocket(fd));
  const last = Math.max(2, ...kept);
  return Array.from({ length: last - 2 }, (_, i) => (kept.includes(i + 3) ? i + 3 : "ignore"));
}

/** A variable can outlive its descriptor, whose number may then be one of Node's own. */
function isSocket(fd: number): boolean {
  try {
    return fstatSync(fd).isSocket();
  } catch {
    return false;
  }
}
