import type { ReactNode } from "react";
import { Page, PageHeader } from "../ui/layout";
import { TopBar } from "./top-bar";
import styles from "./top-bar.module.css";

/** A page outside any project. */
export function BoardPage({ children }: { children: ReactNode }): ReactNode {
  return (
    <>
      <TopBar />
      <Page narrow>{children}</Page>
    </>
  );
}

/** A page for someone who is not in yet. */
export function Door({ title, lead, children }: { title: string; lead?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <BoardPage>
      <div className={styles.door}>
        <PageHeader title={title}>{lead && <p className="muted">{lead}</p>}</PageHeader>
        {children}
      </div>
    </BoardPage>
  );
}
