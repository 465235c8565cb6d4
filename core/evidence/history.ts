// The default branch's runs, in the order of the code.
import { groupBy } from "../base/group";
import { Checks } from "./checks";
import type { Run } from "./run";

/** A state of the default branch. `at` is in milliseconds; the id breaks ties. */
export interface Revision {
  id: number;
  at: number;
}

export const compareRevisions = (a: Revision, b: Revision): number => a.at - b.at || a.id - b.id;

export interface PlacedRun extends Run {
  /** A draft's is its own: `draftRevision`. */
  revision: Revision;
  /** A `visitor` ran the very commit of a revision, for another branch or a pull request. */
  role: "own" | "visitor" | "draft";
}

/** Code that is no revision of the branch stands in its history where the run started. */
export const draftRevision = ({ id, startedAt }: Pick<Run, "id" | "startedAt">): Revision => ({
  id: -id,
  at: startedAt,
});

export interface Step {
  index: number;
  revision: Revision;
  checks: Checks<PlacedRun>;
}

/** The order of `runs`, which is that of the uploads, does not matter. */
export class History {
  readonly steps: Step[];
  private readonly places = new Map<number, { run: PlacedRun; step: Step }>();

  constructor(runs: PlacedRun[]) {
    const revisions = [...groupBy(runs, ({ revision }) => revision.id).values()]
      .map((own) => ({ own, revision: (own[0] as PlacedRun).revision }))
      .sort((a, b) => compareRevisions(a.revision, b.revision));
    this.steps = revisions.map(({ own, revision }, index) => {
      const step = { index, revision, checks: new Checks(own.filter(({ role }) => role !== "visitor")) };
      for (const run of own) this.places.set(run.id, { run, step });
      return step;
    });
  }

  /** Those of these runs that are part of it. */
  find(runIds: number[]): { run: PlacedRun; step: Step }[] {
    return runIds.flatMap((id) => this.places.get(id) ?? []);
  }
}
