// What some runs come to, worked out once for the terminal, the job's summary, the exports and the exit code.
import { groupBy } from "@/core/base/group";
import { firstReviewOf } from "@/core/evidence/known";
import type { Rule } from "@/core/schema/rule";
import type { Receipt, Run } from "@/core/schema/upload";
import { type JudgedBug, judgeLocally } from "@/core/suppressions/local";

type Line = Receipt["findings"][number];

export interface Finding extends Omit<Line, "id" | "url" | "isNew">, Partial<Pick<Line, "url" | "isNew">> {
  /** The agent's own reading of it, which has the reports. */
  bug?: JudgedBug;
  /** Set for one that these runs missed, and that fails them all the same. */
  isEarlier?: boolean;
}

export const EARLIER = "seen by an earlier run of this commit";

export interface Conclusion<Ran = Run> {
  runs: Ran[];
  receipt: Receipt | null;
  bugs: JudgedBug[];
  /** The board's. With no receipt nothing is known or dismissed, so each of the bugs gates that no rule suppresses. */
  findings: Finding[];
  /** Why it will not reach the board. */
  lost?: string;
}

export function conclusionOf<Ran extends Pick<Run, "sites" | "snippets">>(
  runs: Ran[],
  receipt: Receipt | null,
  rules: Rule[] = [],
): Conclusion<Ran> {
  const bugs = judgeLocally(runs, rules);
  if (!receipt) return { runs, receipt, bugs, findings: bugs.map(ownFinding) };
  const own = counterparts(receipt.findings, bugs);
  const findings = [
    ...receipt.findings.map((line) => ({ ...line, bug: own.get(line) })),
    ...(receipt.earlier ?? []).map((line) => ({ ...line, isEarlier: true })),
  ];
  return { runs, receipt, bugs, findings };
}

function ownFinding(bug: JudgedBug): Finding {
  const { title, location, count, gates, report } = bug;
  return { title, location, count, gates, bug, status: "open", review: firstReviewOf(report.kind), suppressed: !gates };
}

type Told = Pick<Line, "title" | "location" | "gates">;

const placeOf = ({ title, location }: Told): string => `${location?.line} ${title}`;

/**
 * Pairs the agent's bugs and the receipt's lines. Races with one end in common share a title and a line, and both lists
 * have them in the order of their reports. Where the board has merged or split those, one that gates speaks for all.
 */
export function counterparts<A extends Told, B extends Told>(these: A[], others: B[]): Map<A, B | undefined> {
  const told = groupBy(others, placeOf);
  return new Map(
    [...groupBy(these, placeOf)].flatMap(([place, alike]) => {
      const own = told.get(place) ?? [];
      const forAll = own.find(({ gates }) => gates) ?? own[0];
      return alike.map((one, index) => [one, own.length === alike.length ? own[index] : forAll] as const);
    }),
  );
}
