import { GitBranch, GitPullRequest } from "lucide-react";
import type { ReactNode } from "react";
import type { StoredRun } from "@/app/_server/domains/runs";
import { shortCommit } from "../format";

/** A run's branch or pull request, and its commit. */
export function Revision({ run: { branch, pr, commit } }: { run: StoredRun }): ReactNode {
  if (!branch && !pr && !commit) return <span className="muted">Not named</span>;
  return (
    <span className="with-icon one-line">
      {pr ? <GitPullRequest className="muted" /> : <GitBranch className="muted" />}
      <span className="truncate" title={branch ?? undefined}>
        {[pr && `#${pr}`, branch].filter(Boolean).join(" ")}
      </span>
      {commit && (
        <code className="muted" title={commit}>
          {shortCommit(commit)}
        </code>
      )}
    </span>
  );
}
