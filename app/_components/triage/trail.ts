// The findings that this tab's list last showed, so that a finding's page can step through them.
import { lastView } from "../ui/last-view";

const keyOf = (slug: string): string => `raceboard-rows-${slug}`;

export function leaveTrail(slug: string, ids: string[]): void {
  sessionStorage.setItem(keyOf(slug), ids.join());
}

export const listPath = (slug: string): string => lastView(`/p/${slug}/findings`);

/** The finding `step` rows from this one, or the list itself past its ends. */
export function neighbourPath(slug: string, id: string, step: 1 | -1): string {
  const ids = sessionStorage.getItem(keyOf(slug))?.split(",") ?? [];
  const neighbour = ids.includes(id) ? ids[ids.indexOf(id) + step] : undefined;
  return neighbour ? `/p/${slug}/findings/${neighbour}` : listPath(slug);
}
