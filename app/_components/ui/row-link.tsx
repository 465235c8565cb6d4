import type { ReactNode } from "react";
import { Link } from "./link";
import styles from "./table.module.css";

interface RowLinkProps {
  href: string;
  /** Badges that follow the link, and stay in view when it is cut. */
  badges?: ReactNode;
  children: ReactNode;
}

/** The link that a click anywhere on its table row follows. */
export function RowLink({ href, badges, children }: RowLinkProps): ReactNode {
  return (
    <div className={styles.lead}>
      <Link href={href} className={styles.rowLink}>
        {children}
      </Link>
      {badges}
    </div>
  );
}
