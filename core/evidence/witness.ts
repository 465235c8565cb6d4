// Whether an attempt ran the very tests that showed a finding, in the ranks where they showed it.
import { marksOf, type Roster, without } from "../suites/roster";
import { type Attempt, stemOf } from "./attempts";
import { clears, isWhole, type Run, takes, tellsGone } from "./run";

/** A run that saw a finding, and the tests in which it did, if it names any. */
export interface Witness {
  run: Run;
  tests: string[];
  /** All at its target and revision. Together they know which tests there were. */
  attempts: Attempt[];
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
export function takesTestsOf(launches: Run[][], witness: Witness): boolean {
  const peers = launches.flatMap((runs) => peersOf(runs, witness.run));
  const isTaken = (test: string): boolean => peers.some((run) => takes(run, test, witness.run));
  return witness.tests.every(isTaken) && !mayOmitItsCause(peers, witness);
}

const rostersOf = (runs: Run[]): Roster[] => runs.flatMap(({ suite }) => suite?.roster ?? []);

/**
 * A finding with no test may be the doing of any that its witness ran. And a test that seems to be gone may have another
 * name: that of one which is new, and was not checked.
 */
function mayOmitItsCause(peers: Run[], { run: witness, tests, attempts }: Witness): boolean {
  const [then, now] = [witness.suite?.roster, rostersOf(peers)];
  if (!then || now.length < peers.length) return false;
  const [ran, omitted] = [now.map((one) => one.ran), now.map((one) => one.omitted)];
  if (tests.length > 0 && !without(marksOf(tests), ran)) return false;
  const missing = without(then.ran, ran);
  if (!missing) return false;
  if (tests.length === 0 && without(missing, omitted) !== missing) return true;
  if (tests.length === 0 && !peers.every((run) => tellsGone(run, witness))) return true;
  const former = rostersOf(attempts.flatMap(({ runs }) => runs)).flatMap((one) => [one.omitted, one.ran]);
  const isUnchecked = (marks: string): boolean =>
    marks !== "" &&
    without(
      marks,
      now.map((one) => without(one.ran, [one.omitted])),
    ) !== "";
  return omitted.some((marks) => isUnchecked(without(marks, former)));
}
