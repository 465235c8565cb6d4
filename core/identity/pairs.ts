import { groupBy } from "../base/group";
import type { Report } from "../schema/report";
import { locationFrame } from "./frames";

/** Splits a race of one access with several others into its pairs, one for each other line: A–B and A–C are two bugs. */
export function pairsOf(report: Report): Report[] {
  const [first, ...others] = report.accesses;
  if (!first || others.length < 2) return [report];
  const pairs = new Map<string, Report>();
  const numbered = report.stacks.map((stack, at) => ({ stack, at }));
  const byAccess = groupBy(numbered, ({ stack }) => stack.access ?? 0);
  others.forEach((other, i) => {
    const stacks = [...(byAccess.get(0) ?? []), ...(byAccess.get(i + 1) ?? [])]
      .sort((a, b) => a.at - b.at)
      .map(({ stack }) => (stack.access ? { ...stack, access: 1 } : stack));
    const pair = { ...report, accesses: [first, other], stacks };
    const frame = locationFrame(pair, 1) ?? stacks.find(({ access }) => access === 1)?.frames[0];
    const place = JSON.stringify([frame?.function, frame?.file, frame?.line]);
    if (!pairs.has(place)) pairs.set(place, pair);
  });
  return [...pairs.values()];
}
