import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import styles from "./badge.module.css";
import tones from "./tones.module.css";

export type Tone = "neutral" | "accent" | "danger" | "warning" | "success";

interface BadgeProps {
  tone?: Tone;
  icon?: LucideIcon;
  /** No fill, and colour on the icon alone, or on a dot: for a state that stands in every row of a table. */
  quiet?: boolean;
  children: ReactNode;
}

export function Badge({ tone = "neutral", icon: Icon, quiet, children }: BadgeProps): ReactNode {
  return (
    <span className={clsx(styles.badge, tones[tone], quiet ? !Icon && styles.dot : styles.filled)}>
      {Icon && <Icon />}
      {children}
    </span>
  );
}
