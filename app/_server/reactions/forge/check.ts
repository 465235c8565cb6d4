import { type Check, type Group, MAX_ROWS, standingOf } from "@/core/check/check";
import { isSameCommit, newestCommit } from "@/core/check/commits";
import { withoutSkipped } from "@/core/check/skips";
import { gapsOf, isAccountedFor } from "@/core/evidence/accounted";
import { listChecks, requiredChecksSchema, standingRuns } from "@/core/evidence/commit";
import { isWhole, type Run } from "@/core/evidence/run";
import { markdownCode, markdownLink } from "@/core/base/markdown";
import type { Skip } from "@/core/schema/upload";
import { plural, shortCommit } from "@/core/base/words";
import { getDb, type Project, type Transaction } from "@/app/_server/platform/db";
import { checkPath, runPath } from "@/app/_server/platform/http/urls";
import { type Slice, type StoredRun, typedRun } from "@/app/_server/domains/runs";
import { findRevision } from "@/app/_server/domains/status/revisions";
import { evidenceRun } from "@/app/_server/domains/status/runs";
import { findingsSeenBy } from "@/app/_server/domains/status/seen";
import { usualChecks } from "@/app/_server/domains/status/usual";
import { describeSighting, type Listed } from "./findings";
import { findingsFixedBy } from "./fixed";
import type { PullRequest } from "./forge";

interface Setting {
  project: Project;
  /** The board's address. */
  origin: string;
}

interface Subject extends Setting, Pick<PullRequest, "head" | "sourceBrowser"> {
  commit: string | null;
  /** Null for a merge queue's commit. */
  pr: number | null;
  /** Which findings of each group to tell. The first, as many as a comment holds, by default. */
  rows?: Slice;
}

export interface CommitCheck extends Check {
  commit: string | null;
  url: string;
}

type Try = Omit<StoredRun, "startedAt"> & Run;

const AT_ONE_MOMENT = { isolationLevel: "RepeatableRead" } as const;

/** What the runs of a pull request's newest commit come to, as the board stands at one moment. */
export function checkPullRequest(
  subject: Setting & { number: number; pull: Pick<PullRequest, "head" | "sourceBrowser"> },
): Promise<CommitCheck> {
  const { project, origin, number: pr, pull } = subject;
  const select = { id: true, commit: true, committedAt: true, startedAt: true };
  return getDb().$transaction(async (tx) => {
    const commit = newestCommit(await tx.run.findMany({ where: { projectId: project.id, pr }, select }), pull.head);
    return check(tx, { project, origin, commit, pr, head: pull.head, sourceBrowser: pull.sourceBrowser });
  }, AT_ONE_MOMENT);
}

/** The same for one given commit. With no runs, it is waiting. */
export function checkCommit(subject: Omit<Subject, "head">): Promise<CommitCheck> {
  return getDb().$transaction((tx) => check(tx, { ...subject, head: undefined }), AT_ONE_MOMENT);
}

async function check(tx: Transaction, subject: Subject): Promise<CommitCheck> {
  const { project, origin, commit, sourceBrowser, rows: { skip, take } = { skip: 0, take: MAX_ROWS } } = subject;
  const { own, all } = await runsOf(tx, subject);
  const { runs, missing } = standingRuns(await asTries(tx, own));
  const seeing = all.flatMap(({ id, findingCount }) => (findingCount > 0 ? id : []));
  const seen = await findingsSeenBy(tx, seeing, await findRevision(tx, project.id, commit));
  const listed: (Listed & { group: Group })[] = seen.map((finding) => ({ ...finding, ...standingOf(finding) }));
  // A shard that has not reported may be the one that sees them.
  const fixed = missing.length > 0 ? [] : await findingsFixedBy(tx, project.id, own, seen);
  const section = async (group: Group): Promise<Check["findings"][Group]> => {
    const members = group === "fixed" ? fixed : listed.filter((finding) => finding.group === group);
    const links = { slug: project.slug, origin, sourceBrowser };
    const shown = [];
    for (const member of members.slice(skip, skip + take)) shown.push(await describeSighting(tx, member, links));
    return { total: members.length, shown };
  };
  const url = origin + checkPath(project.slug, subject);
  const { requiredChecks } = await tx.project.findUniqueOrThrow({ where: { id: project.id } });
  return {
    ...{ commit, url, missing },
    ...listChecks(runs, await usualChecks(tx, project), requiredChecksSchema.parse(requiredChecks)),
    scope: scopeOf(commit, runs, subject.head, url),
    findings: {
      new: await section("new"),
      fixed: await section("fixed"),
      known: await section("known"),
      dismissed: await section("dismissed"),
    },
    incomplete: runs
      .filter((run) => !isWhole(run))
      .map((run) => ({
        ...run,
        reasons: gapsOf(run),
        accountedFor: isAccountedFor(run),
        url: origin + runPath(project.slug, run.id),
      })),
  };
}

/** Only its `own` runs speak for a pull request, but what any run of the commit saw is in it. */
async function runsOf(tx: Transaction, { project, commit, pr }: Subject): Promise<{ own: Try[]; all: Try[] }> {
  const projectId = project.id;
  const named = pr === null ? [] : await tx.run.groupBy({ by: ["commit"], where: { projectId, pr } });
  const names = [commit, ...named.map((run) => run.commit)].filter((name) => isSameCommit(name, commit));
  const rows = await tx.run.findMany({
    where:
      commit === null ? { projectId, pr, commit } : { projectId, commit: { in: names.flatMap((name) => name ?? []) } },
    orderBy: { id: "asc" },
  });
  const all = rows.map((row) => evidenceRun(typedRun(row))).filter((run) => run.pr === pr || !run.modified);
  return { own: all.filter((run) => run.pr === pr), all };
}

/** A run of a list is of a whole target, and its upload has the shard that must report and the targets that it skipped. */
async function asTries(tx: Transaction, runs: Try[]): Promise<Try[]> {
  const uploads = await tx.upload.findMany({
    where: { id: { in: [...new Set(runs.map(({ uploadId }) => uploadId))] } },
    select: { id: true, skipped: true, shardIndex: true, shardCount: true },
  });
  const shards = new Map(
    uploads.map(({ id, shardIndex, shardCount }) => [id, shardCount && { shardIndex, shardCount }]),
  );
  const skips = new Map(uploads.map(({ id, skipped }) => [id, (skipped ?? []) as Skip[]]));
  return withoutSkipped(
    runs.map((run) => ({ ...run, ...(shards.get(run.uploadId) || {}) })),
    skips,
  );
}

function scopeOf(commit: string | null, runs: Try[], head: string | undefined, url: string): string {
  const named = (name: string): string => markdownCode(shortCommit(name));
  const tools = [...new Set(runs.flatMap(({ tool }) => tool ?? []))].sort().join(", ");
  const targets = plural(new Set(runs.map(({ target }) => target)).size, "target");
  const filtered = runs.filter((run) => run.filtered).length;
  return [
    `Checked ${targets}${tools && ` under ${tools}`}${commit ? ` at ${named(commit)}` : ""}.`,
    filtered > 0 && `In ${plural(filtered, "run")}, a filter left something out.`,
    commit && head && !isSameCommit(commit, head) && `**No results yet for the newest commit, ${named(head)}.**`,
    markdownLink("Open on the board", url),
  ]
    .filter(Boolean)
    .join(" ");
}
