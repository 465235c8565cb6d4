import type { Receipt } from "@/core/schema/upload";
import { gates } from "@/core/verdict";
import { getDb, type Project, type Transaction } from "@/app/_server/platform/db";
import { locationOf } from "../findings/location";
import { Refusal } from "@/app/_server/platform/http/refusal";
import { findingPath, runPath } from "@/app/_server/platform/http/urls";
import { forEachPaced } from "@/app/_server/platform/pace";
import { ensureProject, findProject, inProjectTurn, lockProject } from "../projects";
import { storeOutputs } from "../runs/output";
import { getRuntime, singleton } from "@/app/_server/platform/runtime";
import { suppressSightings } from "../suppressions/ingest";
import { Turns } from "@/app/_server/platform/turns";
import { announce } from "./announce";
import { loadKnown, type Tracked } from "./known";
import { matchRuns, type Sighted } from "./match";
import type { PreparedBug, PreparedUpload } from "./prepare";
import { storeRuns } from "./runs";
import { settle } from "./settle";
import { countOf, writeFindings } from "./write";

/**
 * Stores an upload whole or not at all, and once however often it is sent. Creates its project if need be.
 * The receipt's URLs are paths.
 */
export async function storeUpload(prepared: PreparedUpload): Promise<Receipt> {
  // Looked up before the wait, so that an upload that waits behind a deletion does not make the project anew.
  const known = await findProject(prepared.upload.project);
  // However many projects are written to, half of the connections are left for pages and reviews.
  const writers = singleton("upload-writers", () => new Turns(Math.ceil(getRuntime().pool.options.max / 2)));
  const write = (): Promise<Receipt> => getDb().$transaction((tx) => store(tx, known, prepared));
  return inProjectTurn(known?.slug ?? prepared.upload.project, () => writers.take(write));
}

async function store(
  tx: Transaction,
  known: Project | null,
  { upload, digest, runs: prepared }: PreparedUpload,
): Promise<Receipt> {
  await planForGrowth(tx);
  const project = await lockProject(tx, known ?? (await ensureProject(tx, upload.project, upload.defaultBranch)));
  const key = { projectId: project.id, key: upload.id };
  const where = { projectId_key: key };
  const earlier = (await tx.upload.findUnique({ where })) ?? (await tx.removedUpload.findUnique({ where }));
  if (earlier?.digest === digest) return { ...(earlier.receipt as Receipt), duplicate: true };
  if (earlier) throw new Refusal("conflict", `the id ${upload.id} belongs to another upload, with other runs`);

  const { id: uploadId } = await tx.upload.create({ data: { ...key, digest, receipt: {} }, select: { id: true } });
  const { runs, revision } = await storeRuns(tx, { project, upload, uploadId }, prepared);
  const matched = await matchRuns(await loadKnown(tx, project.id, runs, upload.dirty ?? false), runs);
  await writeFindings(tx, project.id, matched);
  await storeOutputs(tx, runs);
  const arrival = { projectId: project.id, uploadId, upload, isNewest: revision !== null && !revision.late };
  const covered = await suppressSightings(tx, arrival, matched);
  const { seen, returned } = await settle(tx, project.id, { matched, runs, revision });

  const receipt: Receipt = {
    id: upload.id,
    duplicate: false,
    runs: runs.map(({ id }) => ({ id: String(id), url: runPath(project.slug, id) })),
    findings: [],
  };
  await forEachPaced(seen, (entry) => receipt.findings.push(receiptLine(project.slug, ...entry, covered)));
  const created = receipt.findings.filter(({ isNew }) => isNew);
  const regressed = receipt.findings.filter(({ id }) => returned.has(Number(id)));
  await announce(tx, { project, upload, uploadId, runs, findings: receipt.findings, created, regressed });
  await tx.$executeRaw`UPDATE uploads SET receipt = ${JSON.stringify(receipt)}::json WHERE id = ${uploadId}`;
  return receipt;
}

/**
 * Ingest reads only by key. Left alone, the planner would scan a table that was small when last analysed, once for
 * each foreign key of the thousands of rows being added to it, and keep that plan for the connection's life.
 */
async function planForGrowth(tx: Transaction): Promise<void> {
  await tx.$executeRaw`SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)`;
}

/** Told as this upload saw it: the author of a branch wants that branch's line, not the default's. */
function receiptLine(
  slug: string,
  finding: Tracked,
  sightings: Sighted[],
  covered: Set<PreparedBug>,
): Receipt["findings"][number] {
  const suppressed = sightings.every(({ bug }) => covered.has(bug));
  const face = sightings[0]?.bug.face ?? finding.face;
  return {
    id: String(finding.id),
    title: face.title,
    location: locationOf(face),
    count: countOf(sightings),
    status: finding.status,
    review: finding.review,
    isNew: sightings.some(({ isNew }) => isNew),
    suppressed,
    gates: gates({ review: finding.review, openOnDefaultBranch: finding.openOnDefaultBranch, suppressed }),
    url: findingPath(slug, finding.id),
  };
}
