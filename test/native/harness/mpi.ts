import { readFileSync } from "node:fs";
import { join } from "node:path";

const SETTINGS = readFileSync(join(import.meta.dirname, "mpi.env"), "utf8").match(/^\w+=.*/gm)!;

/** The words that start a program on `ranks` ranks. */
export function mpirun(ranks: number) {
  return ["env", ...SETTINGS, "mpirun", "--oversubscribe", "--bind-to", "none", "-n", String(ranks)];
}
