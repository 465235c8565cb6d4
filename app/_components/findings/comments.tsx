import type { ReactNode } from "react";
import { Time } from "../ui/time";
import styles from "./findings.module.css";

export function Comments({
  comments,
}: {
  comments: { author: string; createdAt: Date | string; body: string }[];
}): ReactNode {
  if (comments.length === 0) return null;
  return (
    <ol className={styles.comments}>
      {comments.map(({ author, createdAt, body }, index) => (
        <li key={index}>
          <strong>{author}</strong>{" "}
          <span className="muted">
            <Time value={createdAt} />
          </span>
          <p>{body}</p>
        </li>
      ))}
    </ol>
  );
}
