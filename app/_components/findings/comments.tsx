import type { ReactNode } from "react";
import { Time } from "../ui/time";
import styles from "./findings.module.css";

type Comment = { author: string; createdAt: Date | string; body: string };

export function Comments({ comments }: { comments: Comment[] }): ReactNode {
  if (comments.length === 0) return null;
  return (
    <ol className="rows">
      {comments.map(({ author, createdAt, body }, index) => (
        <li key={index}>
          <strong>{author}</strong>{" "}
          <span className="muted">
            <Time value={createdAt} />
          </span>
          <p className={styles.comment}>{body}</p>
        </li>
      ))}
    </ol>
  );
}
