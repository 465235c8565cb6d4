// Keeps the matches of rules in step with the sightings that ingest and splits write.
import { digest } from "@/core/identity/digest";
import { matcherOf } from "@/core/suppressions/matcher";
import type { Rule } from "@/core/schema/rule";
import { isExpired } from "@/core/schema/rule-scope";
import type { Transaction } from "@/app/_server/platform/db";
import type { PreparedBug, UploadFacts } from "./prepare";
import { jsonBatches, pacer } from "@/app/_server/platform/pace";

type Seen = Map<{ id: number }, { run: { id: number }; bug: PreparedBug }[]>;

interface Arrival {
  projectId: number;
  uploadId: number;
  upload: UploadFacts;
  /** Whether it is of the default branch's newest revision. */
  isNewest: boolean;
}

/** Records which rules match an upload's sightings. Returns the bugs that a rule in force suppresses. */
export async function suppressSightings(tx: Transaction, arrival: Arrival, seen: Seen): Promise<Set<PreparedBug>> {
  // A log that came from no checkout goes by the default branch's file, or it would undo what that file suppresses.
  const { suppressions } = arrival.upload;
  const inFile = suppressions ? { key: { in: await storeFileRules(tx, arrival, suppressions) } } : { listed: true };
  const rows = await tx.suppressionRule.findMany({
    where: { projectId: arrival.projectId, OR: [{ source: "board" }, { source: "file", ...inFile }] },
  });
  const suppressed = new Set<PreparedBug>();
  const matches: [rule: number, finding: number, run: number][] = [];
  const rulesFor = matcherOf(rows, ({ rule }) => rule as Rule);
  const pace = pacer();
  for (const [finding, sightings] of rows.length > 0 ? seen : []) {
    for (const { run, bug } of sightings) {
      const subject = bug.payload.readReports();
      for (const { id, rule } of rulesFor(subject)) {
        matches.push([id, finding.id, run.id]);
        if (!isExpired(rule as Rule)) suppressed.add(bug);
      }
      await pace();
    }
  }
  for (const batch of jsonBatches(matches)) {
    await tx.$executeRaw`
      INSERT INTO suppressions (rule_id, finding_id, run_id)
      SELECT (m ->> 0)::int, (m ->> 1)::int, (m ->> 2)::int FROM json_array_elements(${batch}::json) m
      ON CONFLICT DO NOTHING`;
  }
  return suppressed;
}

/** A file's rule is stored once for each wording. The board lists those of the default branch's latest file. */
async function storeFileRules(
  tx: Transaction,
  { projectId, uploadId, isNewest }: Arrival,
  file: Rule[],
): Promise<string[]> {
  const where = { projectId, source: "file" };
  const rules = new Map(file.map((rule) => [digest(rule), rule]));
  const keys = [...rules.keys()];
  // Looking first spares the id sequence, which even a skipped insert draws from.
  const stored = await tx.suppressionRule.findMany({ where: { ...where, key: { in: keys } }, select: { key: true } });
  for (const { key } of stored) rules.delete(key);
  await tx.suppressionRule.createMany({
    data: [...rules].map(([key, rule]) => ({ ...where, key, rule, expires: rule.expires, listed: false })),
  });
  await tx.upload.update({ where: { id: uploadId }, data: { ruleKeys: keys }, select: { id: true } });
  if (isNewest) await listOnly(tx, projectId, keys);
  return keys;
}

async function listOnly(tx: Transaction, projectId: number, keys: string[]): Promise<void> {
  await tx.$executeRaw`
    UPDATE suppression_rules SET listed = NOT listed
    WHERE project_id = ${projectId} AND source = 'file' AND listed <> (key = ANY(${keys}::text[]))`;
}

/** For when the default branch's latest file may be another than it was. */
export async function relistFileRules(tx: Transaction, projectId: number): Promise<void> {
  const [latest] = await tx.$queryRaw<{ keys: string[] }[]>`
    SELECT u.rule_keys AS keys FROM revisions v JOIN runs r ON r.revision_id = v.id JOIN uploads u ON u.id = r.upload_id
    WHERE v.project_id = ${projectId} AND u.rule_keys IS NOT NULL ORDER BY v.at DESC, v.id DESC, u.id DESC LIMIT 1`;
  await listOnly(tx, projectId, latest?.keys ?? []);
}

/** A rule that covered all of a sighting covers the part that a split takes from it. */
export async function shareSuppressions(tx: Transaction, from: number, to: number): Promise<void> {
  await tx.$executeRaw`
    INSERT INTO suppressions (rule_id, finding_id, run_id)
    SELECT x.rule_id, s.finding_id, s.run_id FROM suppressions x JOIN sightings s ON s.run_id = x.run_id
    WHERE x.finding_id = ${from} AND s.finding_id = ${to}`;
}
