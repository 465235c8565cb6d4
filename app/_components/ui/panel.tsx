import clsx from "clsx";
import { type ReactNode, useId } from "react";
import styles from "./panel.module.css";

interface PanelProps {
  title?: string;
  /** A few muted words after the title. */
  note?: ReactNode;
  actions?: ReactNode;
  /** Lets tables, code and lists run to the panel's edges. */
  flush?: boolean;
  children: ReactNode;
}

export function Panel({ title, note, actions, flush, children }: PanelProps): ReactNode {
  const titleId = useId();
  return (
    <section className={styles.panel} aria-labelledby={title && titleId}>
      {title && (
        <header className={styles.header}>
          <h2 id={titleId}>{title}</h2>
          <span className={clsx("caption", styles.note)}>{note}</span>
          {actions}
        </header>
      )}
      <div className={clsx(styles.body, !flush && styles.padded)}>{children}</div>
    </section>
  );
}
