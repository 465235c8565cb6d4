import type { Edit } from "@/app/_server/domains/review/edit";
import { REVIEW_LOOKS } from "../labels/badges";

/** What an edit did, to follow the name of whoever made it. */
export function describeEdit({ review, reason, assignee, trackerUrl }: Edit): string {
  const phrases = [
    review && `marked as ${REVIEW_LOOKS[review].label.toLowerCase()}`,
    reason ? `gave the reason “${reason}”` : reason === null && !review && "removed the reason",
    assignee ? `assigned to ${assignee}` : assignee === null && "unassigned",
    trackerUrl ? `linked to ${trackerUrl}` : trackerUrl === null && "removed the link",
  ];
  return phrases.filter(Boolean).join(", ");
}
