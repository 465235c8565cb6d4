import type { ReactNode } from "react";
import { fileName } from "@/core/base/symbols";
import { formatNumber } from "../format";
import { RowLink } from "../ui/row-link";
import type { TableColumn } from "../ui/table";
import { Time } from "../ui/time";
import { REVIEW_LOOKS, ReviewBadge, SampleBadge, StatusBadge, SuppressedBadge } from "../labels/badges";
import { LocationCell, SplitPart } from "../labels/cells";
import type { FindingRow } from "./finding-row";
import styles from "./findings.module.css";

const muted = (text: string | null): ReactNode => text && <span className="truncate muted">{text}</span>;

function titleOf({ id, url, sample, suppressed, title, part, location, review }: FindingRow): ReactNode {
  const badges = (sample || suppressed) && (
    <>
      {sample && <SampleBadge />}
      {suppressed && <SuppressedBadge compact />}
    </>
  );
  return (
    <>
      <RowLink href={url} badges={badges}>
        <span title={title}>{title}</span>
      </RowLink>
      {part && <SplitPart part={part} />}
      <div className={`caption ${styles.whenNarrow}`}>
        {location ? `#${id} · ${fileName(location.file)}:${location.line}` : `#${id}`}
        {review !== "unreviewed" && ` · ${REVIEW_LOOKS[review].label}`}
      </div>
    </>
  );
}

/** By their names in the `sort` parameter. A cell is a plain function: as components, a page's 500 would be slow to hydrate. */
const COLUMNS: Record<string, TableColumn<FindingRow>> = {
  id: { header: "Id", width: "xxs", hideAt: "medium", cell: ({ id }) => muted(`#${id}`) },
  title: { header: "Finding", cell: titleOf },
  location: {
    header: "Location",
    width: "md",
    hideAt: "narrow",
    cell: (row) => <LocationCell location={row.location} />,
  },
  tools: { header: "Tool", width: "xs", hideAt: "wide", cell: ({ tools }) => muted(tools.join(", ")) },
  status: { header: "Status", width: "sm", cell: ({ status }) => <StatusBadge status={status} quiet /> },
  review: { header: "Review", width: "sm", hideAt: "medium", cell: (row) => <ReviewBadge review={row.review} quiet /> },
  assignee: { header: "Assignee", width: "xs", hideAt: "large", cell: ({ assignee }) => muted(assignee) },
  count: { header: "Reports", width: "xs", numeric: true, hideAt: "large", cell: ({ count }) => formatNumber(count) },
  runCount: { header: "Runs", width: "xxs", numeric: true, hideAt: "wide", cell: (row) => formatNumber(row.runCount) },
  lastSeenAt: {
    header: "Last seen",
    width: "sm",
    numeric: true,
    hideAt: "narrow",
    cell: ({ lastSeenAt }) => <Time value={lastSeenAt} />,
  },
};

/** An empty column would only take room from the titles, and the one that gives the order stays while it can. */
export function columnsFor(findings: FindingRow[], sortedBy: string): (TableColumn<FindingRow> & { id: string })[] {
  return Object.entries(COLUMNS)
    .filter(([id]) => id !== "assignee" || findings.some(({ assignee }) => assignee))
    .map(([id, column]) => ({ ...column, id, hideAt: column.hideAt && (id === sortedBy ? "narrow" : column.hideAt) }));
}
