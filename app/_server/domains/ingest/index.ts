import type { Receipt } from "@/core/schema/upload";
import { getDb, type Project, type Transaction } from "@/app/_server/platform/db";
import { Refusal } from "@/app/_server/platform/http/refusal";
import { ensureProject, findProject, inProjectTurn, lockProject } from "../projects";
import { storeOutputs } from "../runs/output";
import { getRuntime, singleton } from "@/app/_server/platform/runtime";
import { suppressSightings } from "./suppress";
import { Turns } from "@/app/_server/platform/turns";
import { tell } from "../news";
import { recordSender } from "../nodes/record";
import { recordNewFindings } from "../status/events";
import { loadKnown } from "./known";
import { matchRuns } from "./match";
import type { PreparedUpload } from "./prepare";
import { receiptOf } from "./receipt";
import { storeRuns } from "./runs";
import { settle } from "./settle";
import { mergeUncovered } from "./uncovered";
import { writeFindings } from "./write";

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
  const stored = await storeRuns(tx, { project, upload, uploadId }, prepared);
  const { runs, placed, revision } = stored;
  const matched = await matchRuns(await loadKnown(tx, project.id, runs), runs, upload.dirty);
  await mergeUncovered(tx, project.id, matched);
  await writeFindings(tx, project.id, matched, revision);
  await storeOutputs(tx, runs);
  const arrival = { projectId: project.id, uploadId, upload, isNewest: placed !== null && !placed.late };
  const covered = await suppressSightings(tx, arrival, matched);
  const { seen, opened, changed } = await settle(tx, project.id, matched, stored);

  const receipt = await receiptOf(tx, { slug: project.slug, key: upload.id, uploadId, ...stored, seen, covered });
  const created = receipt.findings.flatMap(({ id, isNew }) => (isNew ? Number(id) : []));
  await recordNewFindings(tx, project.id, created);
  await recordSender(tx, { project, upload, uploadId, runs });
  const told = receipt.findings.filter(({ id }) => opened.has(Number(id)));
  await tell(tx, "uploadStored", { project, upload, runs, opened: told, changed });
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
