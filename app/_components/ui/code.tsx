import type { ReactNode } from "react";
import styles from "./code.module.css";
import { CopyButton } from "./copy-button";

/** A shell command, with a button that copies it. */
export function Command({ children }: { children: string }): ReactNode {
  return (
    <div className={styles.command}>
      <pre tabIndex={0}>
        {children.split(/(?<!\S)(-\S+)/).map((part, i) => (i % 2 ? <span key={i}>{part}</span> : part))}
      </pre>
      <CopyButton text={children} what="the command" />
    </div>
  );
}

/** A tool's output as it was printed. It takes the focus so that the keyboard can scroll it. */
export function Output({ children }: { children: string }): ReactNode {
  return (
    <pre className={styles.output} tabIndex={0}>
      {children}
    </pre>
  );
}

export function Secret({ text }: { text: string }): ReactNode {
  return (
    <div className="with-button">
      <code className={styles.secret}>{text}</code>
      <CopyButton text={text} what="the secret" />
    </div>
  );
}
