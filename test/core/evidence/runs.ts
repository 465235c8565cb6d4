import { Checks } from "@/core/evidence/checks";
import type { Run } from "@/core/evidence/run";
import type { Suite } from "@/core/schema/suite";
import { rosterOf } from "@/core/suites/roster";

/** A whole run with an upload of its own. Runs start in the order of their ids. */
export function runOf<More extends Partial<Run>>(id: number, more?: More) {
  const scope = { target: "solver", formerTarget: null, program: null, tool: "memcheck", gpu: "H100", settings: {} };
  const parts = { logName: null, shardIndex: null, shardCount: null, rankIndex: null, rankCount: null };
  const ending = { narrowing: {}, filtered: false, complete: true, faulted: false, modified: false };
  return {
    id,
    uploadId: id,
    startedAt: id,
    durationMs: null,
    toolkit: "13.0",
    ...scope,
    ...parts,
    ...ending,
    ...more,
  } as Run & More;
}

/** Whether a clean run with the later suite rules out what one with the earlier saw: in this test, and in none. */
export function rulesOut(earlier: { suite?: Suite }, later: { suite?: Suite }, test: string) {
  const [then, now] = [earlier, later].map(
    ({ suite }, id) => new Checks([runOf(id, { suite: suite && { ...suite, roster: rosterOf(suite) } })]),
  );
  return [[test], []].map((tests) => {
    const sighting = then.sightingBy(then.runs[0], { kind: "out-of-bounds", hostEnd: false, tests: { 0: tests } });
    return now.wholeChecks(sighting).length > 0;
  });
}
