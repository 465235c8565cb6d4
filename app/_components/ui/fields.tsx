import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";
import styles from "./fields.module.css";

export function Field({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <label className={styles.field}>
      <span>{label}</span>
      {children}
    </label>
  );
}

export function Input(props: ComponentProps<"input">): ReactNode {
  return <input className={styles.control} {...props} />;
}

export function Select(props: ComponentProps<"select">): ReactNode {
  return <select className={styles.control} {...props} />;
}

export function TextArea(props: ComponentProps<"textarea">): ReactNode {
  return <textarea className={clsx(styles.control, styles.area)} {...props} />;
}
