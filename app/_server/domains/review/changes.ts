// Every change that a person makes to findings goes through here: versioned, recorded, and so open to undo.
import { randomUUID } from "node:crypto";
import type { EventType, Review } from "@/core/schema/vocabulary";
import type { Part } from "@/core/identity/parts";
import type { Principal } from "../auth/principal";
import type { Prisma, Project, Transaction } from "@/app/_server/platform/db";
import { parseId } from "@/app/_server/platform/db/storable";
import { recount } from "../findings/totals";
import { tell } from "../news";
import { noSuch, Refusal } from "@/app/_server/platform/http/refusal";
import { changeProject } from "../projects";
import { rejudge } from "../status/update";

/** What people decide of a finding. */
export interface Decisions {
  review: Review;
  reason: string | null;
  assignee: string | null;
  trackerUrl: string | null;
  mergedIntoId: number | null;
}

export type Held = Decisions & { id: number; version: number };

export interface EventDetail {
  /** The fields that changed. */
  before?: Partial<Decisions>;
  after?: Partial<Decisions>;
  /** The finding's version after the change. */
  version?: number;
  undo?: true;
  /** The other finding of a merge or a split. */
  other?: number;
  /** What a split took away. Absent on the finding that it made. */
  part?: Part;
}

export interface Action {
  tx: Transaction;
  project: Project;
  by: Principal;
  id: string;
  undo?: true;
}

export interface Outcome {
  /** Names the action for an undo. Null if it changed nothing. */
  actionId: string | null;
  findings: { id: string; version: number; changed: boolean }[];
}

/** Runs one action, whole or not at all. It takes turns with uploads, which write the same rows in another order. */
export function act<T>(project: Project, by: Principal, work: (action: Action) => Promise<T>): Promise<T> {
  return changeProject(project, (tx, now) => work({ tx, project: now, by, id: randomUUID() }));
}

export async function readHeld({ tx, project }: Action, where: Prisma.FindingWhereInput): Promise<Held[]> {
  const select = { id: true, version: true, review: true, reason: true, assignee: true, trackerUrl: true };
  const rows = await tx.finding.findMany({
    where: { ...where, projectId: project.id },
    select: { ...select, mergedIntoId: true },
    orderBy: { id: "asc" },
  });
  return rows as Held[];
}

/** These findings, each once. Refuses if one is missing, or is no longer at the version that its sender saw. */
export async function requireHeld(action: Action, wanted: { id: string; version?: number }[]): Promise<Held[]> {
  const held = await readHeld(action, { id: { in: wanted.flatMap(({ id }) => parseId(id) ?? []) } });
  const byId = new Map(held.map((finding) => [String(finding.id), finding]));
  for (const { id, version } of wanted) {
    const finding = byId.get(id);
    if (!finding) throw noSuch(action.project, "finding", id);
    if (version !== undefined && version !== finding.version) throw await conflictOver(action, finding);
  }
  return held;
}

/** As `requireHeld`, with a merged finding replaced by the one that speaks for it. */
export async function requireRoots(action: Action, wanted: { id: string; version?: number }[]): Promise<Held[]> {
  const held = await requireHeld(action, wanted);
  if (held.every(({ mergedIntoId }) => mergedIntoId === null)) return held;
  return readHeld(action, { id: { in: held.map(({ id, mergedIntoId }) => mergedIntoId ?? id) } });
}

async function conflictOver({ tx }: Action, { id, version }: Held): Promise<Refusal> {
  const last = await tx.findingEvent.findFirst({
    where: { findingId: id, actor: { not: null } },
    orderBy: { id: "desc" },
  });
  const who = last?.actor ?? "someone";
  return new Refusal(
    "conflict",
    `${who} changed finding #${id} in the meantime (it is at version ${version}), so nothing was changed`,
  );
}

interface Changed {
  finding: Held;
  before: Partial<Decisions>;
  after: Partial<Decisions>;
}

export async function applyChanges(action: Action, wanted: [Held, Partial<Decisions>][]): Promise<Outcome> {
  const changed = wanted.flatMap(([finding, change]) => differenceOf(finding, change) ?? []);
  const versions = new Map(changed.map(({ finding }) => [finding.id, finding.version + 1]));
  const findings = wanted.map(([{ id, version }]) => ({
    id: String(id),
    version: versions.get(id) ?? version,
    changed: versions.has(id),
  }));
  if (changed.length === 0) return { actionId: null, findings };
  await write(action, changed);
  await record(
    action,
    changed.flatMap((change) => eventsOf(action, change)),
  );
  await regroup(
    action,
    changed.filter(({ after }) => "mergedIntoId" in after),
  );
  return { actionId: action.id, findings };
}

function differenceOf(finding: Held, change: Partial<Decisions>): Changed | null {
  const names = (Object.keys(change) as (keyof Decisions)[]).filter(
    (name) => change[name] !== undefined && change[name] !== finding[name],
  );
  const pick = (from: Partial<Decisions>): Partial<Decisions> =>
    Object.fromEntries(names.map((name) => [name, from[name]]));
  return names.length > 0 ? { finding, before: pick(finding), after: pick(change) } : null;
}

async function write({ tx, by }: Action, changed: Changed[]): Promise<void> {
  const rows = JSON.stringify(changed.map(({ finding, after }) => ({ ...finding, ...after })));
  await tx.$executeRaw`
    UPDATE findings f SET review = c.review, reason = c.reason, assignee = c.assignee, tracker_url = c."trackerUrl",
      merged_into_id = c."mergedIntoId", version = f.version + 1,
      reviewed_by = CASE WHEN f.review = c.review THEN f.reviewed_by ELSE ${by.name} END,
      reviewed_at = CASE WHEN f.review = c.review THEN f.reviewed_at ELSE now() END
    FROM json_to_recordset(${rows}::json)
      AS c(id int, review text, reason text, assignee text, "trackerUrl" text, "mergedIntoId" int)
    WHERE f.id = c.id`;
}

interface NewEvent {
  findingId: number;
  type: EventType;
  detail: EventDetail;
}

/** A merge or its end is told on both findings. */
function eventsOf({ undo }: Action, { finding, before, after }: Changed): NewEvent[] {
  const detail = { before, after, version: finding.version + 1, undo };
  const other = after.mergedIntoId ?? before.mergedIntoId;
  if (!other) return [{ findingId: finding.id, type: "edited", detail }];
  const type = after.mergedIntoId ? "merged" : "unmerged";
  return [
    { findingId: finding.id, type, detail: { ...detail, other } },
    { findingId: other, type, detail: { other: finding.id, undo } },
  ];
}

export async function record({ tx, project, by, id }: Action, events: NewEvent[]): Promise<void> {
  const common = { projectId: project.id, actor: by.name, actionId: id };
  const data = events.map(({ detail, ...event }) => ({
    ...common,
    ...event,
    detail: detail as Prisma.InputJsonObject,
  }));
  await tx.findingEvent.createMany({ data });
  await tell(
    tx,
    "gatesChanged",
    project.id,
    data.map(({ findingId }) => findingId),
  );
}

/** Totals and statuses follow the findings that joined or left. */
async function regroup(action: Action, moved: Changed[]): Promise<void> {
  if (moved.length === 0) return;
  const ids = moved.flatMap(({ finding, before, after }) =>
    [finding.id, before.mergedIntoId ?? [], after.mergedIntoId ?? []].flat(),
  );
  const touched = await readHeld(action, { id: { in: ids } });
  const nested = await readHeld(action, { id: { in: ids }, mergedIntoId: { not: null }, merged: { some: {} } });
  if (nested[0])
    throw new Refusal("conflict", `finding #${nested[0].id} has been merged since, so nothing was changed`);
  await recount(
    action.tx,
    touched.map(({ id }) => id),
  );
  await rejudge(
    action.tx,
    action.project.id,
    touched.flatMap(({ id, mergedIntoId }) => (mergedIntoId ? [] : id)),
  );
}
