import type { CheckFinding } from "@/core/check/check";
import { sourceUrlOf } from "@/core/check/source-url";
import { groupSites } from "@/core/identity/bugs";
import { isLibraryFrame, locationFrame } from "@/core/identity/frames";
import type { Site, Snippet } from "@/core/schema/report";
import { testsOf } from "@/core/schema/suite";
import type { Transaction } from "@/app/_server/platform/db";
import { findingPath } from "@/app/_server/platform/http/urls";
import { familyOf } from "@/app/_server/domains/status/history";

/** A row of a comment: a finding, and the run whose sighting of it is told. */
export interface Listed {
  id: number;
  runId: number;
  remark?: string;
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
  return {
    title,
    location,
    remark,
    sourceUrl,
    tests: testsOf(row.sites),
    url: links.origin + findingPath(links.slug, id),
  };
}
