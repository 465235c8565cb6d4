// Whether a finding that a run saw fails that run.
import { DISMISSALS, type Review } from "../schema/vocabulary";
import { compareRevisions, type Revision } from "./history";
import type { Span } from "./judge";

/** What the default branch and people have said of a finding. Times are in milliseconds. */
export interface Standing {
  /** `ownSpans`. Null for a finding that has never been judged, as only other branches saw it. */
  spans: Span[] | null;
  review: Review;
  reviewedAt: number | null;
}

/** The code in which a run saw it. */
export interface Subject {
  /** Set when that is one of the default branch's revisions, whichever branch it ran for. */
  revision: Revision | null;
  committedAt: number | null;
  /** Of the last run that saw it. */
  startedAt: number;
}

/** Known: the default branch showed it at an earlier revision, or shows it and a person has reviewed it. */
export function isKnown(finding: Standing, subject: Subject): boolean {
  return isReviewed(finding) || (finding.spans ?? []).some((span) => precedes(span, subject));
}

/** A review from before a fix is no review of the bug's return. */
function isReviewed({ spans, review, reviewedAt }: Standing): boolean {
  const span = spans?.at(-1);
  if (!spans || !span || span.end || review === "unreviewed") return false;
  return spans.length === 1 || (reviewedAt ?? 0) >= span.from.startedAt;
}

/** Whether the subject has the bug from this span, and did not bring it. */
function precedes({ from, end }: Span, { revision, committedAt, startedAt }: Subject): boolean {
  if (revision) {
    return compareRevisions(from.revision, revision) < 0 && (!end || compareRevisions(revision, end.gone.revision) < 0);
  }
  if (!end) return true;
  // A branch that was made and run while the bug was there cannot have had the fix.
  return (
    from.startedAt <= startedAt && startedAt < end.gone.startedAt && (committedAt ?? startedAt) < end.gone.revision.at
  );
}

/** The review that a finding has until a person gives it another. */
export const firstReviewOf = (kind: string): Review => (kind === "tensor-copy-alarm" ? "false-positive" : "unreviewed");

/** Whether a finding fails the job or the pull request that saw it. */
export function gates(finding: { review: Review; suppressed: boolean; known: boolean }): boolean {
  return !DISMISSALS.includes(finding.review) && !finding.suppressed && !finding.known;
}
