import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { NEEDS } from "@/test/support/needs";
import { fleetNode } from "./fleet";

/** A node with Open MPI, kept to shared memory and the loopback, and the program `rank-sum`. */
export function mpiNode(models?: string[]) {
  const node = fleetNode(models);
  const source = join(import.meta.dirname, "../../fixtures/rank-sum.c");
  execFileSync(NEEDS.MPI.path!, [source, "-o", join(node.bin, "rank-sum")]);
  node.link("mpirun");
  Object.assign(node.env, {
    OMPI_ALLOW_RUN_AS_ROOT: "1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: "1",
    OMPI_MCA_rmaps_base_oversubscribe: "1",
    OMPI_MCA_hwloc_base_binding_policy: "none",
    OMPI_MCA_plm: "isolated",
    OMPI_MCA_pml: "ob1",
    OMPI_MCA_btl: "self,vader",
    OMPI_MCA_oob_tcp_if_include: "lo",
  });
  return node;
}
