"use client";

import {
  createColumnHelper,
  functionalUpdate,
  rowSelectionFeature,
  rowSortingFeature,
  type SortingState,
  tableFeatures,
  useTable,
} from "@tanstack/react-table";
import { ArrowDown, ArrowUp } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import type { FindingItem } from "@/app/_server/findings/list";
import { IfMay } from "../access/role";
import { formatNumber } from "../format";
import { useUrlState } from "../list/url-state";
import { ListTriage } from "../triage/list-triage";
import { SelectBox } from "../triage/select-box";
import triage from "../triage/triage.module.css";
import { SuppressedBadge } from "../suppressions/suppressed-badge";
import { RowLink } from "../ui/row-link";
import { columnClass, type ColumnLook, TableFrame } from "../ui/table";
import { Time } from "../ui/time";
import { ReviewBadge, SampleBadge, StatusBadge } from "./badges";
import { LocationCell } from "./cells";

export type FindingRow = FindingItem & { sample: boolean };

// The table reads only the type of this.
const columnMeta: ColumnLook = {};
const features = tableFeatures({ rowSelectionFeature, rowSortingFeature, columnMeta });
const column = createColumnHelper<typeof features, FindingRow>();

// A column's id is its name in the `sort` parameter.
const columns = column.columns([
  column.accessor("id", {
    header: "Id",
    sortDescFirst: true,
    meta: { width: "xxs", hideAt: "narrow" },
    cell: ({ getValue }) => <span className="truncate muted">#{getValue()}</span>,
  }),
  column.accessor("title", {
    header: "Finding",
    cell: ({ row: { original } }) => (
      <RowLink
        href={original.url}
        badges={
          <>
            {original.sample && <SampleBadge />}
            {original.suppressed && <SuppressedBadge compact />}
          </>
        }
      >
        <span title={original.title}>{original.title}</span>
      </RowLink>
    ),
  }),
  column.accessor("location", {
    header: "Location",
    meta: { width: "md", hideAt: "narrow" },
    cell: ({ getValue }) => <LocationCell location={getValue()} />,
  }),
  column.accessor("tools", {
    header: "Tool",
    enableSorting: false,
    meta: { width: "xs", hideAt: "medium" },
    cell: ({ getValue }) => <span className="truncate muted">{getValue().join(", ")}</span>,
  }),
  column.accessor("status", {
    header: "Status",
    meta: { width: "sm" },
    cell: ({ getValue }) => <StatusBadge status={getValue()} quiet />,
  }),
  column.accessor("review", {
    header: "Review",
    meta: { width: "sm", hideAt: "narrow" },
    cell: ({ getValue }) => <ReviewBadge review={getValue()} quiet />,
  }),
  column.accessor("assignee", {
    header: "Assignee",
    enableSorting: false,
    meta: { width: "xs", hideAt: "medium" },
    cell: ({ getValue }) => <span className="truncate muted">{getValue()}</span>,
  }),
  column.accessor("count", {
    header: "Reports",
    sortDescFirst: true,
    meta: { width: "xs", numeric: true, hideAt: "medium" },
    cell: ({ getValue }) => formatNumber(getValue()),
  }),
  column.accessor("runCount", {
    header: "Runs",
    sortDescFirst: true,
    meta: { width: "xxs", numeric: true, hideAt: "medium" },
    cell: ({ getValue }) => formatNumber(getValue()),
  }),
  column.accessor("lastSeenAt", {
    header: "Last seen",
    sortDescFirst: true,
    meta: { width: "sm", numeric: true, hideAt: "narrow" },
    cell: ({ getValue }) => <Time value={getValue()} />,
  }),
]);
/** An empty column would only take room from the titles. */
const unassignedColumns = columns.filter(({ header }) => header !== "Assignee");

const ARIA_SORT = { asc: "ascending", desc: "descending" } as const;
const ARROWS = { asc: <ArrowUp />, desc: <ArrowDown /> };

/** One page of findings. The server sorts them: a click on a heading only changes the URL. */
export function FindingsTable({ findings }: { findings: FindingRow[] }): ReactNode {
  const { params, change } = useUrlState();
  const sort = params.get("sort") ?? "-lastSeenAt";
  const sorting = useMemo<SortingState>(() => [{ id: sort.replace(/^-/, ""), desc: sort.startsWith("-") }], [sort]);
  const table = useTable({
    features,
    columns: findings.some(({ assignee }) => assignee) ? columns : unassignedColumns,
    data: findings,
    getRowId: (finding) => finding.id,
    defaultColumn: { sortDescFirst: false },
    manualSorting: true,
    enableMultiSort: false,
    enableSortingRemoval: false,
    state: { sorting },
    onSortingChange: (update) =>
      change({ sort: functionalUpdate(update, sorting).map(({ id, desc }) => (desc ? `-${id}` : id)) }),
  });

  const selected = table.getRowModel().rows.flatMap((row) => (row.getIsSelected() ? row.original : []));

  return (
    <>
      <TableFrame label="Findings">
        <thead>
          <tr>
            <IfMay need="triage">
              <th scope="col" className={triage.select}>
                <SelectBox
                  label="Select all on this page"
                  checked={selected.length === findings.length}
                  onChange={(all) => table.toggleAllRowsSelected(all)}
                />
              </th>
            </IfMay>
            {table.getFlatHeaders().map((header) => {
              const { column } = header;
              const sorted = column.getIsSorted() || undefined;
              const name = <table.FlexRender header={header} />;
              return (
                <th
                  key={header.id}
                  scope="col"
                  className={columnClass(column.columnDef.meta)}
                  aria-sort={sorted && ARIA_SORT[sorted]}
                >
                  {column.getCanSort() ? (
                    <button type="button" onClick={column.getToggleSortingHandler()}>
                      {name}
                      {sorted && ARROWS[sorted]}
                    </button>
                  ) : (
                    name
                  )}
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody>
          {table.getRowModel().rows.map((row) => (
            <tr key={row.id} data-finding={row.id}>
              <IfMay need="triage">
                <td className={triage.select}>
                  <SelectBox
                    label={`Select #${row.id}`}
                    checked={row.getIsSelected()}
                    onChange={(on) => row.toggleSelected(on)}
                  />
                </td>
              </IfMay>
              {row.getAllCells().map((cell) => (
                <td key={cell.id} className={columnClass(cell.column.columnDef.meta)}>
                  <table.FlexRender cell={cell} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </TableFrame>
      <ListTriage
        findings={findings}
        selected={selected}
        toggle={(id) => table.getRow(id).toggleSelected()}
        clear={() => table.resetRowSelection(true)}
      />
    </>
  );
}
