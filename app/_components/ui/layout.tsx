import clsx from "clsx";
import type { ReactNode } from "react";
import { clip } from "../format";
import styles from "./layout.module.css";

interface Parent {
  children: ReactNode;
}

/** The content of a page: blocks, one under the other. */
export function Page({ narrow, children }: Parent & { narrow?: boolean }): ReactNode {
  return (
    <main id="content" className={clsx(styles.page, narrow && styles.narrow)}>
      {children}
    </main>
  );
}

/** Names the tab too. Next's metadata would come after the page, and leave the tab with no name at each change. */
export function PageTitle({ children }: { children: string }): ReactNode {
  return (
    <>
      <title>{`${clip(children, 120)} · Raceboard`}</title>
      <h1>{children}</h1>
    </>
  );
}

interface PageHeaderProps {
  title: string;
  /** What stands over the title, such as the way back. */
  above?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function PageHeader({ title, above, actions, children }: PageHeaderProps): ReactNode {
  return (
    <header className={styles.header}>
      {above}
      <Row spread>
        <PageTitle>{title}</PageTitle>
        {actions}
      </Row>
      {children}
    </header>
  );
}

/** A wide column and a narrow one, which moves under it on a small screen. */
export function WithAside({ aside, children }: Parent & { aside: ReactNode }): ReactNode {
  return (
    <div className={styles.withAside}>
      <Column>{children}</Column>
      <div id="aside" className={styles.column}>
        {aside}
      </div>
    </div>
  );
}

/** Leads down to the narrow column, and shows only where that has moved. */
export function ToAside({ children }: Parent): ReactNode {
  return (
    <a href="#aside" className={styles.toAside}>
      {children} ↓
    </a>
  );
}

/** Labelled fields and their buttons, on a line. */
export function FieldRow({ children }: Parent): ReactNode {
  return <div className={clsx(styles.row, styles.fields)}>{children}</div>;
}

export function Column({ children }: Parent): ReactNode {
  return <div className={styles.column}>{children}</div>;
}

/** Items on a line, wrapped where they do not fit. */
export function Row({ spread, children }: Parent & { spread?: boolean }): ReactNode {
  return <div className={clsx(styles.row, spread && styles.spread)}>{children}</div>;
}
