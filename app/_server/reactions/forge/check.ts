import { isAccountedFor } from "@/core/accounted";
import { type Check, type Group, MAX_ROWS, standingOf } from "@/core/check/check";
import { isSameCommit, lastTries, missingShards, newestCommit } from "@/core/check/combine";
import { withoutSkipped } from "@/core/check/skips";
import { markdownCode, markdownLink } from "@/core/markdown";
import { EMPTY_SHARD, type Skip } from "@/core/schema/upload";
import { plural, shortCommit } from "@/core/text/words";
import { gates } from "@/core/verdict";
import { getDb, type Project, type Transaction } from "@/app/_server/platform/db";
import { runPath } from "@/app/_server/platform/http/urls";
import { type StoredRun, typedRun } from "@/app/_server/domains/runs";
import { describeSighting, findingsSeenBy, type Listed } from "./findings";
import { findingsFixedBy } from "./fixed";
import type { PullRequest } from "./forge";

interface Subject {
  project: Project;
  number: number;
  pull: Pick<PullRequest, "head" | "sourceBrowser">;
  /** The board's address. */
  origin: string;
}

export interface CommitCheck extends Check {
  commit: string | null;
  url: string;
}

/** What the runs of a pull request's newest commit come to, as the board stands at one moment. */
export function checkPullRequest(subject: Subject): Promise<CommitCheck> {
  return getDb().$transaction((tx) => check(tx, subject), { isolationLevel: "RepeatableRead" });
}

async function check(tx: Transaction, subject: Subject): Promise<CommitCheck> {
  const { project, origin } = subject;
  const { commit, runs, missing } = await standingRuns(tx, subject);
  const seen = await findingsSeenBy(tx, runs);
  const listed: (Listed & { group: Group })[] = seen.map((finding) => ({
    ...finding,
    ...standingOf({ ...finding, gates: gates(finding) }),
  }));
  // A shard that has not reported may be the one that sees them.
  const fixed = missing.length > 0 ? [] : await findingsFixedBy(tx, project.id, runs, seen);
  const section = async (group: Group): Promise<Check["findings"][Group]> => {
    const members = group === "fixed" ? fixed : listed.filter((finding) => finding.group === group);
    const links = { slug: project.slug, origin, sourceBrowser: subject.pull.sourceBrowser };
    const shown = [];
    for (const member of members.slice(0, MAX_ROWS)) shown.push(await describeSighting(tx, member, links));
    return { total: members.length, shown };
  };
  const url = origin + (await pathOfAll(tx, project, runs));
  return {
    ...{ commit, url, missing },
    scope: scopeOf(commit, runs, subject.pull.head, url),
    findings: {
      new: await section("new"),
      fixed: await section("fixed"),
      known: await section("known"),
      dismissed: await section("dismissed"),
    },
    incomplete: runs
      .filter(({ complete }) => !complete)
      .map((run) => ({
        ...run,
        accountedFor: isAccountedFor(run.reasons, run.findingCount),
        url: origin + runPath(project.slug, run.id),
      })),
  };
}

async function standingRuns(
  tx: Transaction,
  { project, number, pull }: Subject,
): Promise<{ commit: string | null; runs: StoredRun[]; missing: Check["missing"] }> {
  const where = { projectId: project.id, pr: number };
  const all = await tx.run.findMany({ where, select: { id: true, commit: true, committedAt: true, startedAt: true } });
  const commit = newestCommit(all, pull.head);
  const names = [...new Set(all.map((run) => run.commit))].filter((name) => isSameCommit(name, commit));
  const stored = await tx.run.findMany({
    where: { ...where, OR: names.map((name) => ({ commit: name })) },
    include: { upload: { select: { shardIndex: true, shardCount: true } } },
  });
  const everyTry = stored.map(({ upload, ...row }) => {
    const run = typedRun(row);
    return { ...run, ...(upload.shardCount !== null && upload), run };
  });
  const uploads = await tx.upload.findMany({
    where: { id: { in: [...new Set(stored.map(({ uploadId }) => uploadId))] } },
    select: { id: true, skipped: true },
  });
  const skips = new Map(uploads.map(({ id, skipped }) => [id, (skipped ?? []) as Skip[]]));
  const tries = lastTries(withoutSkipped(everyTry, skips));
  const runs = tries.map(({ run }) => run).filter(({ target }) => target !== EMPTY_SHARD);
  return { commit, runs, missing: missingShards(tries) };
}

/** The comparison with the default branch, if there is one to make. */
async function pathOfAll(tx: Transaction, { id, slug, defaultBranch }: Project, runs: StoredRun[]): Promise<string> {
  const after = runs.find(({ dirty }) => !dirty)?.commit;
  const where = { projectId: id, branch: defaultBranch, onDefaultBranch: true, commit: { not: null } };
  if (!after || !(await tx.run.findFirst({ where, select: { id: true } }))) return `/p/${slug}/findings`;
  return `/p/${slug}/compare?${new URLSearchParams({ before: defaultBranch, after })}`;
}

function scopeOf(commit: string | null, runs: StoredRun[], head: string | undefined, url: string): string {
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
