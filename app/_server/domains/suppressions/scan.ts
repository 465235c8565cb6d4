import type { Kind } from "@/core/schema/kinds";
import type { Site, Snippet } from "@/core/schema/report";
import type { Location } from "@/core/schema/upload";
import { covers } from "@/core/suppressions/match";
import { type Selector, selectorSchema } from "@/core/schema/rule";
import type { Status } from "@/core/schema/vocabulary";
import { getDb, Prisma, type Project, type Transaction } from "@/app/_server/platform/db";
import { locationOf } from "@/app/_server/platform/db/location";
import { validate } from "@/app/_server/platform/http/refusal";
import { findingPath } from "@/app/_server/platform/http/urls";
import { pacer } from "@/app/_server/platform/pace";

/** A finding, with the sighting that tells it. */
export interface Scanned {
  id: number;
  title: string;
  status: Status;
  file: string | null;
  line: number | null;
  sites: Site[];
  snippets: Snippet[];
}

/** Bounds the reports that are in memory at once. */
const BATCH = 500;

/** The project's findings that meet a condition on `f`, merged ones too. It paces the loop that reads them. */
export async function* scanFindings(tx: Transaction, projectId: number, only: Prisma.Sql): AsyncGenerator<Scanned> {
  const pace = pacer();
  for (let after = 0; ;) {
    const rows = await tx.$queryRaw<Scanned[]>`
      SELECT f.id, f.title, f.status, f.file, f.line, s.sites, s.snippets
      FROM (SELECT * FROM findings f WHERE f.project_id = ${projectId} AND f.id > ${after} AND ${only}
        ORDER BY f.id LIMIT ${BATCH}) f
      JOIN sightings s ON s.finding_id = f.id AND s.run_id = f.shown_run_id ORDER BY f.id`;
    for (const row of rows) {
      yield row;
      await pace();
    }
    const last = rows.at(-1);
    if (!last) return;
    after = last.id;
  }
}

/** Leaves out the findings that none of the selectors can match. */
export function ofKinds(selectors: Selector[]): Prisma.Sql {
  const kinds = selectors.flatMap(({ kind }): (Kind | undefined)[] => kind ?? [undefined]);
  return kinds.includes(undefined) ? Prisma.sql`true` : Prisma.sql`f.kind = ANY(${kinds}::text[])`;
}

export interface Preview {
  total: number;
  /** The first few. `url` is a path. */
  items: { id: string; title: string; status: Status; location: Location | null; url: string }[];
}

const PREVIEWED = 20;

/** What a rule would match. It changes nothing. */
export async function previewRule(project: Project, input: unknown): Promise<Preview> {
  const selector = validate(selectorSchema, input);
  const preview: Preview = { total: 0, items: [] };
  const only = Prisma.sql`f.merged_into_id IS NULL AND ${ofKinds([selector])}`;
  for await (const finding of scanFindings(getDb(), project.id, only)) {
    if (!covers(selector, finding) || ++preview.total > PREVIEWED) continue;
    const { id, title, status } = finding;
    preview.items.push({
      id: String(id),
      title,
      status,
      location: locationOf(finding),
      url: findingPath(project.slug, id),
    });
  }
  return preview;
}
