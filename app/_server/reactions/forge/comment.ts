import type { Check } from "@/core/check/check";
import { checkMarkdown } from "@/core/check/markdown";
import { isGone } from "./api";
import type { ForgeComment, PullRequest } from "./forge";

/** GitHub takes 65,536 characters and GitLab a million. Counting bytes is safe however they count. */
const MAX_BYTES = 65_536;

/** Two projects may share a repository. */
const markerOf = (slug: string): string => `<!-- raceboard:${slug} -->`;

/**
 * Leaves the pull request with one comment of this project's, which tells the check. Gives that comment's id.
 * `names` are the project's own, and then its former ones.
 */
export async function keepComment(pull: PullRequest, names: [string, ...string[]], check: Check): Promise<number> {
  const marker = markerOf(names[0]);
  const body = `${marker}\n${checkMarkdown(check, MAX_BYTES - marker.length - 1)}`.trimEnd();
  // Looking each time, rather than keeping an id, also finds a comment whose creation was never acknowledged.
  const [kept, ...extra] = await ownComments(pull, names.map(markerOf));
  for (const { id } of extra) await unlessGone(pull.deleteComment(id));
  if (kept && (kept.body.trimEnd() === body || (await unlessGone(pull.editComment(kept.id, body))))) return kept.id;
  return pull.addComment(body);
}

async function ownComments(pull: PullRequest, markers: string[]): Promise<ForgeComment[]> {
  // Pages shift as comments come and go, so one may be listed twice.
  const own = new Map<number, ForgeComment>();
  for await (const comment of pull.comments()) {
    // The token may be a person's, who may also quote the comment.
    if (comment.isOwn && markers.some((marker) => comment.body.startsWith(marker))) own.set(comment.id, comment);
  }
  return [...own.values()];
}

/** False if someone has deleted the comment since it was listed. */
async function unlessGone(change: Promise<void>): Promise<boolean> {
  try {
    await change;
    return true;
  } catch (error) {
    if (isGone(error)) return false;
    throw error;
  }
}
