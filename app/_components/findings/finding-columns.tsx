import {
  type ColumnDef,
  createColumnHelper,
  rowSelectionFeature,
  rowSortingFeature,
  tableFeatures,
} from "@tanstack/react-table";
import type { ReactNode } from "react";
import { fileName } from "@/core/base/symbols";
import { formatNumber } from "../format";
import { RowLink } from "../ui/row-link";
import type { ColumnLook } from "../ui/table";
import { Time } from "../ui/time";
import { REVIEW_LOOKS, ReviewBadge, SampleBadge, StatusBadge, SuppressedBadge } from "../labels/badges";
import { LocationCell, SplitPart } from "../labels/cells";
import type { FindingRow } from "./finding-row";
import styles from "./findings.module.css";

/** A cell is a plain function. As components, a page's 500 would be much of its time to hydrate. */
interface FindingColumn extends ColumnLook {
  cell: (finding: FindingRow) => ReactNode;
}

// The table reads only the type of this.
const columnMeta: FindingColumn = { cell: () => null };
export const features = tableFeatures({ rowSelectionFeature, rowSortingFeature, columnMeta });
const column = createColumnHelper<typeof features, FindingRow>();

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
      <span className={styles.whenNarrow}>
        {location ? `#${id} · ${fileName(location.file)}:${location.line}` : `#${id}`}
        {review !== "unreviewed" && ` · ${REVIEW_LOOKS[review].label}`}
      </span>
    </>
  );
}

// A column's id is its name in the `sort` parameter.
const columns = column.columns([
  column.accessor("id", {
    header: "Id",
    sortDescFirst: true,
    meta: { width: "xxs", hideAt: "medium", cell: ({ id }) => muted(`#${id}`) },
  }),
  column.accessor("title", { header: "Finding", meta: { cell: titleOf } }),
  column.accessor("location", {
    header: "Location",
    meta: { width: "md", hideAt: "narrow", cell: ({ location }) => <LocationCell location={location} /> },
  }),
  column.accessor("tools", {
    header: "Tool",
    enableSorting: false,
    meta: { width: "xs", hideAt: "wide", cell: ({ tools }) => muted(tools.join(", ")) },
  }),
  column.accessor("status", {
    header: "Status",
    meta: { width: "sm", cell: ({ status }) => <StatusBadge status={status} quiet /> },
  }),
  column.accessor("review", {
    header: "Review",
    meta: { width: "sm", hideAt: "medium", cell: ({ review }) => <ReviewBadge review={review} quiet /> },
  }),
  column.accessor("assignee", {
    header: "Assignee",
    enableSorting: false,
    meta: { width: "xs", hideAt: "large", cell: ({ assignee }) => muted(assignee) },
  }),
  column.accessor("count", {
    header: "Reports",
    sortDescFirst: true,
    meta: { width: "xs", numeric: true, hideAt: "large", cell: ({ count }) => formatNumber(count) },
  }),
  column.accessor("runCount", {
    header: "Runs",
    sortDescFirst: true,
    meta: { width: "xxs", numeric: true, hideAt: "wide", cell: ({ runCount }) => formatNumber(runCount) },
  }),
  column.accessor("lastSeenAt", {
    header: "Last seen",
    sortDescFirst: true,
    meta: { width: "sm", numeric: true, hideAt: "narrow", cell: ({ lastSeenAt }) => <Time value={lastSeenAt} /> },
  }),
]);

/** An empty column would only take room from the titles, and the one that gives the order stays while it can. */
export function columnsFor(findings: FindingRow[], sortedBy: string): ColumnDef<typeof features, FindingRow>[] {
  const isAssigned = findings.some(({ assignee }) => assignee);
  return columns
    .filter(({ header }) => isAssigned || header !== "Assignee")
    .map((each) =>
      "accessorKey" in each && each.accessorKey === sortedBy && each.meta?.hideAt
        ? { ...each, meta: { ...each.meta, hideAt: "narrow" } }
        : each,
    );
}
