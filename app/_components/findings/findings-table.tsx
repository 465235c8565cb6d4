"use client";

import {
  functionalUpdate,
  rowSelectionFeature,
  rowSortingFeature,
  tableFeatures,
  useTable,
} from "@tanstack/react-table";
import { ArrowDown, ArrowUp } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { useMay } from "../access/role";
import { useUrlState } from "../list/url-state";
import { ListTriage } from "../triage/list-triage";
import { SelectBox } from "../triage/select-box";
import triage from "../triage/triage.module.css";
import { columnClass, TableFrame } from "../ui/table";
import { columnsFor } from "./finding-columns";
import type { FindingRow } from "./finding-row";

const features = tableFeatures({ rowSelectionFeature, rowSortingFeature });

const UNSORTED = ["tools", "assignee"];
const ARIA_SORT = { asc: "ascending", desc: "descending" } as const;
const ARROWS = { asc: <ArrowUp />, desc: <ArrowDown /> };

/** One page of findings. The server sorts them: a click on a heading only changes the URL. */
export function FindingsTable({ findings }: { findings: FindingRow[] }): ReactNode {
  const { params, change } = useUrlState();
  const maySelect = useMay()("triage");
  const sort = params.get("sort") ?? "-lastSeenAt";
  const sortedBy = sort.replace(/^-/, "");
  const sorting = useMemo(() => [{ id: sortedBy, desc: sort.startsWith("-") }], [sort, sortedBy]);
  const shown = useMemo(() => columnsFor(findings, sortedBy), [findings, sortedBy]);
  const columns = useMemo(
    () =>
      shown.map(({ id, numeric = false }) => ({
        accessorKey: id,
        enableSorting: !UNSORTED.includes(id),
        sortDescFirst: numeric || id === "id",
      })),
    [shown],
  );
  // Selecting a row then renders no cell anew.
  const cells = useMemo(
    () =>
      findings.map((finding) =>
        shown.map((column) => (
          <td key={column.id} className={columnClass(column)}>
            {column.cell(finding)}
          </td>
        )),
      ),
    [findings, shown],
  );
  const table = useTable({
    features,
    columns,
    data: findings,
    getRowId: (finding) => finding.id,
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
            {maySelect && (
              <th scope="col" className={triage.select}>
                <SelectBox
                  aria-label="Select all on this page"
                  checked={selected.length === findings.length}
                  onChange={({ target }) => table.toggleAllRowsSelected(target.checked)}
                />
              </th>
            )}
            {shown.map(({ id, header, ...look }) => {
              const column = table.getColumn(id);
              const sorted = column?.getIsSorted() || undefined;
              return (
                <th key={id} scope="col" className={columnClass(look)} aria-sort={sorted && ARIA_SORT[sorted]}>
                  {column?.getCanSort() ? (
                    <button type="button" onClick={column.getToggleSortingHandler()}>
                      {header}
                      {sorted && ARROWS[sorted]}
                    </button>
                  ) : (
                    header
                  )}
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody>
          {table.getRowModel().rows.map((row) => (
            <tr key={row.id} data-finding={row.id}>
              {maySelect && (
                <td className={triage.select}>
                  <SelectBox
                    aria-label={`Select #${row.id}`}
                    checked={row.getIsSelected()}
                    onChange={({ target }) => row.toggleSelected(target.checked)}
                  />
                </td>
              )}
              {cells[row.index]}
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
