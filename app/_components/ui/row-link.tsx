import type { ReactNode } from "react";
import { Link } from "./link";
import styles from "./table.module.css";

interface RowLinkProps {
  href: string;
  /** The id of the finding or run, for a table with no column for it. */
  number?: number;
  /** Badges that follow the link, and stay in view when it is cut. */
  badges?: ReactNode;
  children: ReactNode;
}

/** The link that a click anywhere on its table row follows. */
export function RowLink({ href, number, badges, children }: RowLinkProps): ReactNode {
  return (
    <div className={styles.lead}>
      {number && <span className={styles.number}>#{number}</span>}
      <Link href={href} className={styles.rowLink}>
        {children}
      </Link>
      {badges}
    </div>
  );
}
