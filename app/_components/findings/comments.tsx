import type { ReactNode } from "react";
import type { Comment } from "@/app/_server/platform/db";
import { Time } from "../ui/time";
import styles from "./findings.module.css";

export function Comments({ comments }: { comments: Comment[] }): ReactNode {
  if (comments.length === 0) return null;
  return (
    <ol className={styles.comments}>
      {comments.map(({ id, author, createdAt, body }) => (
        <li key={id}>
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
