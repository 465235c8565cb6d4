import type { Marks } from "@/app/_server/domains/findings/detail";
import type { FindingItem } from "@/app/_server/domains/findings/list";

export type FindingRow = ReturnType<typeof rowOf>;

/** What the list needs of a finding. The rest, with its whole symbol, tests and targets, is not sent to the browser. */
export function rowOf(finding: FindingItem & Marks) {
  const { id, version, url, title, location, part, sample, suppressed } = finding;
  const { tools, status, review, assignee, count, runCount, lastSeenAt } = finding;
  return {
    ...{ id, version, url, title, location, part, sample, suppressed },
    ...{ tools, status, review, assignee, count, runCount, lastSeenAt },
  };
}
