import { GitBranch, GitPullRequest } from "lucide-react";
import type { ReactNode } from "react";
import type { StoredRun } from "@/app/_server/domains/runs";
import { shortCommit } from "../format";
import styles from "./runs.module.css";

/** A run's branch or pull request, and its commit. */
export function Revision({ run: { branch, pr, commit } }: { run: StoredRun }): ReactNode {
  if (!branch && !pr && !commit) return <span className="muted">Not named</span>;
  return (
    <span className={styles.revision}>
      {pr ? <GitPullRequest /> : <GitBranch />}
      <span className="truncate" title={branch ?? undefined}>
        {[pr && `#${pr}`, branch].filter(Boolean).join(" ")}
      </span>
      {commit && <code title={commit}>{shortCommit(commit)}</code>}
    </span>
  );
}
