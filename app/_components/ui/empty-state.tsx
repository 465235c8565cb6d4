import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import styles from "./empty-state.module.css";
import { PageTitle } from "./layout";

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  /** `h1` where it is all that the page holds. */
  heading?: "h1";
  children: ReactNode;
}

export function EmptyState({ icon: Icon, title, heading, children }: EmptyStateProps): ReactNode {
  return (
    <div className={styles.empty}>
      <Icon className={styles.icon} />
      {heading ? <PageTitle>{title}</PageTitle> : <h2>{title}</h2>}
      {children}
    </div>
  );
}
