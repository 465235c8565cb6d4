// Whose code a run ran. A revision is the default branch's only on proof.
import type { Proof, Upload } from "../schema/upload";

/** A stored run has these fields. */
export interface Origin {
  branch: string | null;
  pr: number | null;
  commit: string | null;
  dirty: boolean;
  proof: Proof;
  /** Whether a person named its target. Null for a run of the first release, which did not say. */
  named: boolean | null;
}

/** A sender that looks for no proof states whatever branch it names. */
export const proofOf = ({ proof, branch }: Pick<Upload, "proof" | "branch">): Proof =>
  proof ?? (branch === null ? "none" : "stated");

/** Whether changes that are not in the commit ran. What a CI job changes in its own checkout belongs to the build. */
export const isModified = ({ dirty, proof }: Pick<Origin, "dirty" | "proof">): boolean => dirty && proof !== "ci";

/**
 * `default`: the default branch's, which alone makes a finding known or fixed.
 * `draft`: it may be meant for that branch, but nothing proves it. `other`: another branch's, or a pull request's.
 */
export type Place = "default" | "draft" | "other";

interface Project {
  defaultBranch: string;
  /** Whether a run that arrived before this one named a commit. */
  hadCommit: boolean;
}

export function placeOf(origin: Origin, { defaultBranch, hadCommit }: Project): Place {
  const { branch, pr, commit, proof, named } = origin;
  // A fork's pull request often comes from a branch with the default's name.
  if (pr !== null || (branch !== null && branch !== defaultBranch)) return "other";
  if (isModified(origin)) return "draft";
  if (branch !== null && proof !== "none") return "default";
  const goesByTime = commit === null && !hadCommit && named !== false;
  return goesByTime ? "default" : "draft";
}
