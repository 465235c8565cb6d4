import type { Marks } from "@/app/_server/domains/findings/detail";
import type { FindingItem } from "@/app/_server/domains/findings/list";

const SHOWN = [
  ...(["id", "version", "url", "title", "location", "part", "sample", "suppressed"] as const),
  ...(["tools", "status", "review", "assignee", "count", "runCount", "lastSeenAt"] as const),
];

export type FindingRow = Pick<FindingItem & Marks, (typeof SHOWN)[number]>;

/** What the list needs of a finding. The rest, with its whole symbol, tests and targets, is not sent to the browser. */
export function rowOf(finding: FindingRow): FindingRow {
  return Object.fromEntries(SHOWN.map((name) => [name, finding[name]])) as FindingRow;
}
