import clsx from "clsx";
import type { ReactNode } from "react";
import styles from "./table.module.css";

export interface ColumnLook {
  /** A column with no width shares what the others leave. */
  width?: "xxs" | "xs" | "sm" | "md" | "lg";
  numeric?: boolean;
  /** Hides the column once the table has shrunk to this. A `Table` stacks its `narrow` cells instead. */
  hideAt?: "wide" | "large" | "medium" | "narrow";
}

export function columnClass({ width, numeric, hideAt }: ColumnLook = {}): string {
  return clsx(width && styles[width], numeric && styles.numeric, hideAt && styles[hideAt]);
}

interface FrameProps {
  label: string;
  /** Where it is narrow, a row's cells flow below its first, each after its `data-label`. */
  stacks?: boolean;
  children: ReactNode;
}

/** The look of every table. Its children are a `thead` and a `tbody`. */
export function TableFrame({ label, stacks, children }: FrameProps): ReactNode {
  return (
    <div className={styles.frame}>
      <table className={clsx(styles.table, stacks && styles.stacks)} aria-label={label}>
        {children}
      </table>
    </div>
  );
}

export interface TableColumn<Item> extends ColumnLook {
  header: string;
  cell: (item: Item) => ReactNode;
  /** Leaves the column out unless this holds for some item. */
  when?: (item: Item) => unknown;
}

interface TableProps<Item> {
  label: string;
  columns: TableColumn<Item>[];
  items: Item[];
}

/** A table with no state, which renders on the server. What is typed in a row stays with its item's `id`. */
export function Table<Item extends object>({ label, columns: all, items }: TableProps<Item>): ReactNode {
  const columns = all.filter(({ when }) => !when || items.some(when));
  return (
    <TableFrame label={label} stacks>
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column.header} scope="col" className={columnClass(column)}>
              {column.header}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {items.map((item, index) => (
          <tr key={"id" in item ? String(item.id) : `at ${index}`}>
            {columns.map((column) => (
              <td key={column.header} className={columnClass(column)} data-label={column.header}>
                {column.cell(item)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </TableFrame>
  );
}
