import type { Run } from "@/core/evidence/run";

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
