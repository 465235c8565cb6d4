// What an upload holds, and so what removing it takes away.
import { z } from "zod";
import { REVIEWS } from "@/core/schema/vocabulary";
import { getDb, type Project, type Transaction } from "@/app/_server/platform/db";
import { parseId } from "@/app/_server/platform/db/storable";
import { Refusal } from "@/app/_server/platform/http/refusal";

const TARGETS_NAMED = 20;

/** A comment, or a debugger's transcript. */
const noteSchema = z.object({ author: z.string(), createdAt: z.string(), body: z.string() });

const workSchema = z.object({
  id: z.string(),
  title: z.string(),
  review: z.enum(REVIEWS),
  reviewedBy: z.string().nullable(),
  reason: z.string().nullable(),
  assignee: z.string().nullable(),
  trackerUrl: z.string().nullable(),
  comments: z.array(noteSchema),
  transcripts: z.array(noteSchema),
  /** A finding that it was merged with and that another upload saw, which takes these over. */
  heir: z.string().nullable(),
});

export const uploadSummarySchema = z.object({
  id: z.string(),
  receivedAt: z.iso.datetime(),
  branch: z.string().nullable(),
  commit: z.string().nullable(),
  pr: z.int().nullable(),
  /** The first few. */
  targets: z.array(z.string()),
  runs: z.int(),
  /** How many findings no other upload saw, and how many others it saw. */
  findings: z.object({ only: z.int(), shared: z.int() }),
  /** What people decided and wrote of the former. */
  work: z.array(workSchema),
  /** Those attached to its runs. */
  transcripts: z.array(noteSchema),
});

export type UploadSummary = z.output<typeof uploadSummarySchema>;

/** A finding that the upload saw. */
export interface Seen {
  id: number;
  mergedIntoId: number | null;
  /** Of it and those that it was merged with, the one that speaks for them afterwards. Null if none is left. */
  heir: number | null;
  /** Whether another upload saw it too. */
  stays: boolean;
}

export interface UploadContents {
  rowId: number;
  runIds: number[];
  seen: Seen[];
  summary: UploadSummary;
}

/** `id` is the one that its sender chose. */
export async function readUpload(tx: Transaction, project: Project, id: string): Promise<UploadContents> {
  const where = { projectId_key: { projectId: project.id, key: id } };
  const isId = z.uuid().safeParse(id).success;
  const upload = isId && (await tx.upload.findUnique({ where, select: { id: true, key: true, receivedAt: true } }));
  if (!upload) {
    const why = isId && (await tx.removedUpload.findUnique({ where })) ? ": it has been removed" : "";
    throw new Refusal("not-found", `the project "${project.slug}" has no upload "${id}"${why}`);
  }
  const select = { id: true, target: true, branch: true, commit: true, pr: true };
  const runs = await tx.run.findMany({ where: { uploadId: upload.id }, select, orderBy: { id: "asc" } });
  const runIds = runs.map((run) => run.id);
  const seen = await findingsSeen(tx, runIds);
  const going = seen.filter(({ stays }) => !stays);
  const { branch = null, commit = null, pr = null } = runs[0] ?? {};
  const summary: UploadSummary = {
    ...{ id: upload.key, receivedAt: upload.receivedAt.toISOString(), branch, commit, pr, runs: runs.length },
    targets: [...new Set(runs.map(({ target }) => target))].slice(0, TARGETS_NAMED),
    findings: { only: going.length, shared: seen.length - going.length },
    work: await workOn(tx, going),
    transcripts: (await tx.transcript.findMany({ where: { run: { uploadId: upload.id } } })).map(noteOf),
  };
  return { rowId: upload.id, runIds, seen, summary };
}

export async function readUploadOfRun(project: Project, runId: string): Promise<UploadContents | null> {
  const where = { projectId: project.id, id: parseId(runId) ?? 0 };
  const run = await getDb().run.findFirst({ where, select: { upload: { select: { key: true } } } });
  return run && readUpload(getDb(), project, run.upload.key);
}

function findingsSeen(tx: Transaction, runIds: number[]): Promise<Seen[]> {
  return tx.$queryRaw<Seen[]>`
    WITH seen AS (
      SELECT id, merged_into_id, coalesce(merged_into_id, id) AS root FROM findings
      WHERE id IN (SELECT finding_id FROM sightings WHERE run_id = ANY(${runIds}::int[]))),
    family AS (
      SELECT root, root AS id FROM seen
      UNION SELECT merged_into_id, id FROM findings WHERE merged_into_id IN (SELECT root FROM seen)),
    staying AS (
      SELECT root, id FROM family
      WHERE EXISTS (SELECT FROM sightings WHERE finding_id = family.id AND run_id <> ALL(${runIds}::int[]))),
    heirs AS (SELECT DISTINCT ON (root) root, id FROM staying ORDER BY root, id <> root, id)
    SELECT seen.id, seen.merged_into_id AS "mergedIntoId", heirs.id AS heir, staying.id IS NOT NULL AS stays
    FROM seen LEFT JOIN heirs USING (root) LEFT JOIN staying ON staying.id = seen.id ORDER BY seen.id`;
}

function noteOf(
  note: { author: string; createdAt: Date } & ({ body: string } | { text: string }),
): z.output<typeof noteSchema> {
  return { author: note.author, createdAt: note.createdAt.toISOString(), body: "body" in note ? note.body : note.text };
}

async function workOn(tx: Transaction, going: Seen[]): Promise<UploadSummary["work"]> {
  const heirs = new Map(going.map(({ id, heir }) => [id, heir]));
  const touched = await tx.$queryRaw<{ id: number }[]>`
    SELECT id FROM findings f WHERE id = ANY(${[...heirs.keys()]}::int[]) AND (
      (review <> 'unreviewed' AND (kind <> 'tensor-copy-alarm' OR reviewed_at IS NOT NULL))
      OR coalesce(reason, assignee, tracker_url) IS NOT NULL
      OR id IN (SELECT finding_id FROM comments) OR id IN (SELECT finding_id FROM transcripts))`;
  const orderBy = { id: "asc" } as const;
  const findings = await tx.finding.findMany({
    where: { id: { in: touched.map(({ id }) => id) } },
    include: { comments: { orderBy }, transcripts: { orderBy } },
    orderBy,
  });
  return findings.map((finding) =>
    workSchema.parse({
      ...finding,
      id: String(finding.id),
      comments: finding.comments.map(noteOf),
      transcripts: finding.transcripts.map(noteOf),
      heir: heirs.get(finding.id)?.toString() ?? null,
    }),
  );
}
