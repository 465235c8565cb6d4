import type { ReactNode } from "react";
import styles from "./access.module.css";

/** What follows the table of a flush panel. */
export function Under({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.under}>{children}</div>;
}
