// Whether an attempt ran the very tests that showed a finding, in the ranks where they showed it.
import { stemOf } from "./attempts";
import { clears, isWhole, type Run, takes } from "./run";

/** A run that saw a finding, and the tests in which it did, if it names any. */
export interface Witness {
  run: Run;
  tests: string[];
}

/** Those of `runs` that stand where a witness did: the same rank or log, or failing that any which may be. */
export function peersOf(runs: Run[], witness: Run): Run[] {
  if (runs.length === 1) return runs;
  const same = runs.filter(({ rankIndex, logName }) => rankIndex === witness.rankIndex && logName === witness.logName);
  const kin = same.length > 0 ? same : runs.filter((run) => stemOf(run) === stemOf(witness));
  return kin.length > 0 ? kin : runs;
}

/** Another rank may skip them, as it does a test that is for the first rank alone. It may not fail them. */
export function clearsTestsOf(runs: Run[], { run: witness, tests }: Witness): boolean {
  if (tests.length === 0) return true;
  const peers = peersOf(runs, witness);
  return runs.every((run) => (isWhole(run) && !peers.includes(run)) || clears(run, tests));
}

/** `launches` has the runs of each attempt. One shard may take what the others leave out. */
export function takesTestsOf(launches: Run[][], { run: witness, tests }: Witness): boolean {
  if (tests.length === 0) return true;
  const peers = launches.flatMap((runs) => peersOf(runs, witness));
  return tests.every((test) => peers.some((run) => takes(run, test)));
}
