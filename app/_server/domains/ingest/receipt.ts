// What the board answers an upload with. The job's exit code follows from it.
import { gates, isKnown } from "@/core/evidence/known";
import type { Receipt } from "@/core/schema/upload";
import type { Transaction } from "@/app/_server/platform/db";
import { findingPath, runPath } from "@/app/_server/platform/http/urls";
import { forEachPaced } from "@/app/_server/platform/pace";
import { locationOf } from "@/app/_server/platform/db/location";
import { seenByEarlierTries } from "../status/seen";
import type { Tracked } from "./known";
import type { Sighted } from "./match";
import type { PreparedBug } from "./prepare";
import type { StoredRuns } from "./runs";
import { countOf } from "./write";

interface Settled extends StoredRuns {
  slug: string;
  /** The id that the sender chose. */
  key: string;
  uploadId: number;
  seen: Map<Tracked, Sighted[]>;
  /** The bugs that a rule suppresses. */
  covered: Set<PreparedBug>;
}

type Line = Receipt["findings"][number];

export async function receiptOf(tx: Transaction, settled: Settled): Promise<Receipt> {
  const { slug, key, runs, seen } = settled;
  const findings: Line[] = [];
  await forEachPaced(seen, (entry) => findings.push(lineOf(settled, ...entry)));
  const earlier = await earlierLines(tx, settled);
  return {
    id: key,
    duplicate: false,
    runs: runs.map(({ id }) => ({ id: String(id), url: runPath(slug, id) })),
    findings,
    ...(earlier.length > 0 && { earlier }),
  };
}

/** Told as this upload saw it: the author of a branch wants that branch's line, not the default's. */
function lineOf({ slug, revision, covered }: Settled, finding: Tracked, sightings: Sighted[]): Line {
  const { id, status, review } = finding;
  const suppressed = sightings.every(({ bug }) => covered.has(bug));
  const face = sightings[0]?.bug.face ?? finding.face;
  const startedAt = sightings.reduce((last, { run }) => Math.max(last, run.startedAt), 0);
  const known = isKnown(finding, { revision, startedAt, committedAt: sightings[0]?.run.committedAt ?? null });
  return {
    id: String(id),
    title: face.title,
    location: locationOf(face),
    count: countOf(sightings),
    status,
    review,
    isNew: sightings.some(({ isNew }) => isNew),
    suppressed,
    gates: gates({ review, suppressed, known }),
    url: findingPath(slug, id),
  };
}

async function earlierLines(tx: Transaction, { slug, uploadId, revision, seen }: Settled): Promise<Line[]> {
  const own = [...seen.keys()].map(({ id }) => id);
  const missed = await seenByEarlierTries(tx, uploadId, revision, own);
  if (missed.length === 0) return [];
  const faces = await tx.$queryRaw<{ title: string; file: string | null; line: number | null }[]>`
    SELECT title, file, line FROM findings WHERE id = ANY(${missed.map(({ id }) => id)}::int[]) ORDER BY id`;
  return missed.flatMap(({ id, status, review }, index) => {
    const face = faces[index];
    const told = { id: String(id), status, review, count: 0, isNew: false, gates: true, url: findingPath(slug, id) };
    return face ? { ...told, title: face.title, location: locationOf(face) } : [];
  });
}
