import type { Site } from "@/core/schema/report";
import { Prisma, type Transaction } from "@/app/_server/platform/db";
import type { Dropped } from ".";

const RUNS_A_BATCH = 100;
const SIGHTINGS_A_BATCH = 200;

/** Runs are numbered as they arrive, so one position says how far all boards together have come. */
const POSITION = { name: "retention-position" };

/** The sightings up to and with this one are done. */
interface Position {
  runId: number;
  findingId: number;
}

/** Drops the text of the next few runs that arrived before `cutoff`. */
export async function pruneRuns(tx: Transaction, cutoff: Date): Promise<Dropped> {
  const stored = await tx.setting.findUnique({ where: POSITION });
  const from = stored ? (JSON.parse(stored.value) as Position) : { runId: 0, findingId: 0 };
  const runs = await oldRuns(tx, from.runId, cutoff);
  const lastRunId = runs.at(-1)?.id;
  if (lastRunId === undefined) return null;
  // A split rewrites sightings under its project's lock, and neither may undo the other's work.
  const projects = Prisma.join([...new Set(runs.map(({ projectId }) => projectId))]);
  await tx.$executeRaw`SELECT FROM projects WHERE id IN (${projects}) ORDER BY id FOR NO KEY UPDATE`;

  const sightings = await tx.$queryRaw<(Position & { sites: Site[] })[]>`
    SELECT run_id AS "runId", finding_id AS "findingId", sites FROM sightings
    WHERE (run_id, finding_id) > (${from.runId}::int, ${from.findingId}::int) AND run_id <= ${lastRunId}
    ORDER BY run_id, finding_id LIMIT ${SIGHTINGS_A_BATCH}`;
  const reports = await dropRawText(tx, sightings);
  const { runId, findingId } = sightings[SIGHTINGS_A_BATCH - 1] ?? { runId: lastRunId + 1, findingId: 0 };
  const { count: outputs } = await tx.runOutput.updateMany({
    where: { runId: { gte: from.runId, lt: runId }, OR: [{ stdout: { not: "" } }, { stderr: { not: "" } }] },
    data: { stdout: "", stderr: "", droppedAt: new Date() },
  });
  const value = JSON.stringify({ runId, findingId });
  await tx.setting.upsert({ where: POSITION, create: { ...POSITION, value }, update: { value } });
  return { reports, outputs };
}

/** A run's age counts from its arrival: an old log that is imported today is new to the board. */
async function oldRuns(tx: Transaction, firstId: number, cutoff: Date): Promise<{ id: number; projectId: number }[]> {
  const runs = await tx.run.findMany({
    where: { id: { gte: firstId } },
    select: { id: true, projectId: true, upload: { select: { receivedAt: true } } },
    orderBy: { id: "asc" },
    take: RUNS_A_BATCH,
  });
  const firstYoung = runs.findIndex(({ upload }) => upload.receivedAt >= cutoff);
  return firstYoung < 0 ? runs : runs.slice(0, firstYoung);
}

/** Returns how many reports had any. */
async function dropRawText(tx: Transaction, sightings: (Position & { sites: Site[] })[]): Promise<number> {
  const reports = sightings
    .flatMap(({ sites }) => sites.flatMap((site) => [site, ...site.consequences]))
    .map(({ report }) => report)
    .filter(({ raw }) => raw !== "");
  if (reports.length === 0) return 0;
  for (const report of reports) report.raw = "";
  await tx.$executeRaw`
    UPDATE sightings s SET sites = new.sites
    FROM json_to_recordset(${JSON.stringify(sightings)}::json) AS new("runId" int, "findingId" int, sites json)
    WHERE s.run_id = new."runId" AND s.finding_id = new."findingId"`;
  return reports.length;
}
