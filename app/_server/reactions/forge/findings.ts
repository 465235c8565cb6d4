import type { CheckFinding } from "@/core/check/check";
import { sourceUrlOf } from "@/core/check/source-url";
import { groupSites } from "@/core/identity/bugs";
import { isLibraryFrame, locationFrame } from "@/core/identity/frames";
import type { Site, Snippet } from "@/core/schema/report";
import type { Review, Status } from "@/core/vocabulary";
import type { Transaction } from "@/app/_server/platform/db";
import { findingPath } from "@/app/_server/platform/http/urls";
import { familyOf, wasCommitted } from "@/app/_server/domains/status/history";
import { sightingIsSuppressed } from "@/app/_server/domains/suppressions/sql";

/** A row of a comment: a finding, and the run whose sighting of it is told. */
export interface Listed {
  id: number;
  runId: number;
  remark?: string;
}

export interface SeenFinding extends Listed {
  status: Status;
  review: Review;
  suppressed: boolean;
  openOnDefaultBranch: boolean;
}

/**
 * The findings that these runs saw, oldest first, with merged ones as one. A finding that the default branch fixed
 * after the run stays known, as it was to the job's exit code: the pull request did not bring it back.
 */
export function findingsSeenBy(tx: Transaction, runs: { id: number }[]): Promise<SeenFinding[]> {
  return tx.$queryRaw<SeenFinding[]>`
    SELECT f.id, max(s.run_id) AS "runId", f.status, f.review,
      bool_and(${sightingIsSuppressed("s.finding_id", "s.run_id")}) AS suppressed,
      f.on_default_branch AND (bool_and(r.dirty) OR ${wasCommitted("f")}) AND (f.status <> 'fixed' OR max(s.run_id) < coalesce((
        SELECT max(run_id) FROM finding_events WHERE finding_id = f.id AND type = 'fixed'), 0)) AS "openOnDefaultBranch"
    FROM sightings s JOIN runs r ON r.id = s.run_id
    JOIN findings own ON own.id = s.finding_id
    JOIN findings f ON f.id = coalesce(own.merged_into_id, own.id)
    WHERE s.run_id = ANY(${runs.map(({ id }) => id)}::int[])
    GROUP BY f.id ORDER BY f.id`;
}

interface Links {
  slug: string;
  origin: string;
  sourceBrowser: string;
}

/** Told as its run saw it, because the line in a link has to be that commit's. */
export async function describeSighting(tx: Transaction, listed: Listed, links: Links): Promise<CheckFinding> {
  const { id, runId, remark } = listed;
  const [row] = await tx.$queryRaw<{ sites: Site[]; snippets: Snippet[]; commit: string | null }[]>`
    SELECT s.sites, s.snippets, r.commit FROM sightings s JOIN runs r ON r.id = s.run_id
    WHERE s.run_id = ${runId} AND s.finding_id IN ${familyOf(id)} ORDER BY s.finding_id <> ${id}, s.finding_id LIMIT 1`;
  const [bug] = groupSites(row?.sites.slice(0, 1) ?? [], row?.snippets);
  if (!row || !bug) throw new Error(`run ${runId} has no sighting of finding ${id}`);
  const { title, location, report } = bug;
  const frame = locationFrame(report);
  // A toolkit's header may be named as barely as a file of the repository.
  const isForeign = frame && isLibraryFrame(frame) && !row.snippets.some(({ path }) => path === location?.file);
  const sourceUrl = isForeign ? undefined : sourceUrlOf(links.sourceBrowser, row.commit, location);
  return { title, location, remark, sourceUrl, url: links.origin + findingPath(links.slug, id) };
}
