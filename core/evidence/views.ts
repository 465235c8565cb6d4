// The answer, as Compare, Coverage and the table of GPUs tell it.
import { type Checks, keyOf, type Member, type Sighting } from "./checks";
import { type Run, shardOf } from "./run";

/** A finding that one side lacks is `added` or `gone` only if that side rules it out. */
export type Change = "added" | "gone" | "unchecked-before" | "unchecked-after" | "kept";

/** For a finding that at least one side saw. */
export function changeOf(members: Member[], before: Checks, after: Checks): Change {
  const then = before.answer(members, after.sightingsOf(members));
  if (then !== "seen") return then === "ruled-out" ? "added" : "unchecked-before";
  const now = after.answer(members, before.sightingsOf(members));
  if (now !== "seen") return now === "ruled-out" ? "gone" : "unchecked-after";
  return "kept";
}

/** `filtered` is whole, but only within a filter. */
export type Extent = "whole" | "filtered" | "partial";

/** How much of a target one revision checked under a tool: would it rule out what any of its attempts might have seen? */
export function extentOf(checks: Checks, target: string, tool: string): Extent {
  const tried = checks.attemptsAt(target, tool);
  const whole = tried.map(({ lead }) =>
    checks.wholeChecks(checks.sightingBy(lead, { kind: "unknown", hostEnd: false }, tool)),
  );
  if (whole.length === 0 || whole.some((runs) => runs.length === 0)) return "partial";
  return whole.flat().some(({ filtered }) => !filtered) ? "whole" : "filtered";
}

/** Given the revisions that have the bug, their runs that could have seen it and did not, on whatever GPU. */
export function missesIn(revisions: Checks[], members: Member[]): Run[] {
  const saw = new Set(members.flatMap(({ runIds }) => runIds));
  const sightings = new Map<string, Sighting>();
  for (const member of members) {
    const own = new Set(member.runIds);
    for (const checks of revisions) {
      for (const sighting of checks.sightingsBy(
        checks.runs.filter(({ id }) => own.has(id)),
        member,
      )) {
        const anywhere = { ...sighting, scope: { ...sighting.scope, gpu: null } };
        sightings.set(keyOf(anywhere) + shardOf(sighting.run), anywhere);
      }
    }
  }
  const misses = revisions.flatMap((checks) => [...sightings.values()].flatMap((one) => checks.misses(one, saw)));
  return [...new Set(misses.map(({ lead }) => lead))];
}
