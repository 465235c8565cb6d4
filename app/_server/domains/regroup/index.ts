// Brings findings that were stored under an earlier fingerprint version up to this one, before the board answers.
import { FINGERPRINT_VERSION } from "@/core/identity/fingerprint";
import { getDb, type Project, type Transaction } from "@/app/_server/platform/db";
import { log } from "@/app/_server/platform/telemetry/log";
import { changeProject, listProjects } from "../projects";
import { rederive } from "../status/rederive";
import { regroupFindings } from "./findings";

const FINDINGS_A_BATCH = 500;

const OUTDATED = { fingerprintVersion: { lt: FINGERPRINT_VERSION } };

/**
 * Each batch is one transaction under its project's lock, and a finding's version says whether it is done. So boards
 * that start together share the work, and the next start finishes what a crash left.
 */
export async function regroupStored(): Promise<void> {
  const outdated = await getDb().finding.groupBy({ by: ["projectId"], where: OUTDATED, _count: true });
  const counts = new Map(outdated.map(({ projectId, _count }) => [projectId, _count]));
  for (const project of await listProjects({ id: { in: [...counts.keys()] } })) {
    log.info({ project: project.slug, findings: counts.get(project.id) }, "regrouping findings of an earlier release");
    for (let done: number | null = 0; done !== null;) {
      const after: number = done;
      done = await changeProject(project, (tx, now) => regroupBatch(tx, now, after));
    }
  }
}

/** Returns the last id that it did, or null once the project is whole. */
async function regroupBatch(tx: Transaction, project: Project, after: number): Promise<number | null> {
  const findings = await tx.finding.findMany({
    where: { projectId: project.id, id: { gt: after }, ...OUTDATED },
    select: { id: true },
    orderBy: { id: "asc" },
    take: FINDINGS_A_BATCH + 1,
  });
  if (findings.length === 0) return null;
  const ids = findings.slice(0, FINDINGS_A_BATCH).map(({ id }) => id);
  await regroupFindings(tx, project.id, ids);
  if (findings.length > ids.length) return ids.at(-1)!;
  // With the last findings, so that no crash can leave a project regrouped and its statuses as they were.
  await rederive(tx, project);
  return null;
}
