import type { Check } from "@/core/check/check";
import { checkMarkdown } from "@/core/check/markdown";
import { isGone } from "./api";
import type { ForgeComment, PullRequest } from "./forge";

/** GitHub takes 65,536 characters and GitLab a million. Counting bytes is safe however they count. */
const MAX_BYTES = 65_536;

/** Leaves the pull request with one comment of this project's, which tells the check. Gives that comment's id. */
export async function keepComment(pull: PullRequest, slug: string, check: Check): Promise<number> {
  // Two projects may share a repository.
  const marker = `<!-- raceboard:${slug} -->`;
  const body = `${marker}\n${checkMarkdown(check, MAX_BYTES - marker.length - 1)}`.trimEnd();
  // Looking each time, rather than keeping an id, also finds a comment whose creation was never acknowledged.
  const [kept, ...extra] = await ownComments(pull, marker);
  for (const { id } of extra) await unlessGone(pull.deleteComment(id));
  if (kept && (kept.body.trimEnd() === body || (await unlessGone(pull.editComment(kept.id, body))))) return kept.id;
  return pull.addComment(body);
}

async function ownComments(pull: PullRequest, marker: string): Promise<ForgeComment[]> {
  // Pages shift as comments come and go, so one may be listed twice.
  const own = new Map<number, ForgeComment>();
  for await (const comment of pull.comments()) {
    // The token may be a person's, who may also quote the comment.
    if (comment.isOwn && comment.body.startsWith(marker)) own.set(comment.id, comment);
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
