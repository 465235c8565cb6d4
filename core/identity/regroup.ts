/** Sorts what an earlier fingerprint version took for one finding into the bugs that this version sees in it. */
import { groupBy } from "../base/group";
import type { Bug } from "./bugs";
import { followBugs } from "./follow";
import type { KnownBug } from "./matching";

export class Regrouping {
  /** For each bug so far, where it was last met and where first. */
  private readonly parts: KnownBug[][];

  /** `shown` is the bug that people know the finding as, which is part 0. */
  constructor(shown: Bug, commit: string | null) {
    this.parts = [[{ id: 0, anchor: shown.anchor, commit }]];
  }

  /** The part that each bug of one sighting belongs to. Give the sightings from the newest to the oldest. */
  sort(bugs: readonly Bug[], commit: string | null): Map<number, Bug> {
    const sorted = new Map<number, Bug>();
    const known = groupBy(this.parts.flat(), ({ anchor }) => anchor.keys.fingerprint);
    for (const [fingerprint, family] of groupBy(bugs, (bug) => bug.fingerprint)) {
      const alike = known.get(fingerprint) ?? [];
      const anchors = family.map(({ anchor }) => anchor);
      const matches = followBugs(alike, anchors, commit);
      family.forEach((bug, i) => {
        const id = Number(alike[matches[i] ?? -1]?.id ?? this.parts.length);
        this.parts[id] = [{ id, anchor: bug.anchor, commit }, ...(this.parts[id]?.slice(-1) ?? [])];
        sorted.set(id, bug);
      });
    }
    return sorted;
  }
}
