// A board with no database: it keeps uploads, and asks core/evidence everything anew each time.
import { endingOf, isAccountedFor } from "@/core/evidence/accounted";
import { Checks, type Member } from "@/core/evidence/checks";
import { isOwed, listChecks, standingRuns } from "@/core/evidence/commit";
import { compareRevisions, draftRevision, History, type PlacedRun, type Revision } from "@/core/evidence/history";
import { judge, type Judgement, ownSpans } from "@/core/evidence/judge";
import { gates, isKnown } from "@/core/evidence/known";
import { isModified, placeOf, proofOf } from "@/core/evidence/place";
import { judgeJob, resultOf } from "@/core/evidence/result";
import { changeOf, extentOf } from "@/core/evidence/views";
import type { Run, Upload } from "@/core/schema/upload";
import type { Review } from "@/core/schema/vocabulary";
import { rosterOf } from "@/core/suites/roster";
import type { Event } from "./team";
import type { Bug } from "./team-code";

type Row = ReturnType<ModelBoard["rowOf"]>;

export class ModelBoard {
  rows: Row[] = [];
  private readonly reviews = new Map<Bug, { review: Review; reviewedAt: number }>();
  private readonly roots = new Map<Bug, Bug>();
  private readonly revisions = new Map<string | number, Revision>();
  private history?: History;
  private readonly judged = new Map<Bug, Judgement>();
  private count = 0;

  constructor(private readonly bugs: Bug[]) {}

  rootOf = (bug: Bug) => this.roots.get(bug) ?? bug;

  /** For an upload, gives its job's result, and the findings that gate it. */
  take(event: Event) {
    this.history = undefined;
    this.judged.clear();
    if (event.type === "review") this.reviews.set(event.bug, { review: event.review, reviewedAt: event.at });
    else if (event.type === "merge") this.roots.set(event.bug, event.into);
    else if (event.type === "removal") this.rows = this.rows.filter(({ key }) => key !== event.sent.upload.id);
    else return this.store(event.sent.upload);
  }

  private rowOf(upload: Upload, run: Run, uploadId: number) {
    const { branch, pr, commit, dirty = false } = upload;
    const origin = { branch, pr, commit, dirty, proof: proofOf(upload), named: run.named ?? null };
    const place = placeOf(origin, { defaultBranch: "main", hadCommit: this.rows.some((row) => row.commit) });
    const { reasons, faulted } = endingOf(run);
    const { target, tool, settings = {}, narrowing = {}, filtered = false, logName = null, durationMs = null } = run;
    return {
      id: ++this.count,
      uploadId,
      key: upload.id,
      pr,
      commit,
      place,
      modified: isModified(origin),
      reasons,
      faulted,
      target,
      tool,
      settings,
      narrowing,
      filtered,
      logName,
      durationMs,
      suite: run.suite && { ...run.suite, roster: rosterOf(run.suite) },
      sites: run.sites,
      complete: reasons.length === 0,
      formerTarget: null,
      program: null,
      gpu: run.machine.gpu ?? null,
      toolkit: null,
      shardIndex: upload.shard?.index ?? null,
      shardCount: upload.shard?.count ?? null,
      rankIndex: run.rank?.index ?? null,
      rankCount: run.rank?.count ?? null,
      startedAt: Date.parse(run.startedAt),
      committedAt: upload.committedAt ? Date.parse(upload.committedAt) : null,
      saw: this.bugs.filter(({ name }) => run.sites.some(({ report }) => report.raw.includes(name))),
    };
  }

  private store(upload: Upload) {
    const uploadId = ++this.count;
    const rows = upload.runs.map((run) => this.rowOf(upload, run, uploadId));
    const isTry = (row: Row, own: Row) =>
      !row.modified &&
      !own.modified &&
      own.commit !== null &&
      (["commit", "target", "tool", "gpu", "shardIndex", "rankIndex"] as const).every(
        (name) => row[name] === own[name],
      );
    const earlier = this.rows.filter((row) => rows.some((own) => isTry(row, own)));
    this.rows.push(...rows);
    const own = this.seenBy(rows);
    const missed = this.seenBy(earlier).filter((bug) => !own.includes(bug));
    const gating = [...own.filter((bug) => this.gates(bug, rows)), ...missed.filter((bug) => this.gates(bug, earlier))];
    return {
      gating,
      result: judgeJob(
        upload.runs,
        gating.map(() => ({ gates: true })),
      ),
    };
  }

  private revisionOf(row: Row): Revision | null {
    const key = row.place === "default" ? (row.commit ?? row.uploadId) : row.modified ? null : row.commit;
    if (key === null) return null;
    if (row.place !== "default" && !this.rows.some(({ place, commit }) => place === "default" && commit === key))
      return null;
    if (!this.revisions.has(key)) this.revisions.set(key, { id: row.id, at: row.committedAt ?? row.startedAt });
    return this.revisions.get(key)!;
  }

  private placed(row: Row): PlacedRun[] {
    if (row.place !== "default" && row.saw.length === 0) return [];
    const revision = this.revisionOf(row);
    if (revision) return [Object.assign(row, { revision, role: row.place === "default" ? "own" : "visitor" } as const)];
    return row.place === "draft" ? [Object.assign(row, { revision: draftRevision(row), role: "draft" } as const)] : [];
  }

  seenBy = (rows: Row[]) => [...new Set(rows.flatMap(({ saw }) => saw.map(this.rootOf)))];

  private membersOf(root: Bug): Member[] {
    return this.bugs
      .filter((bug) => this.rootOf(bug) === root)
      .map((bug) => {
        const rows = this.rows.filter(({ saw }) => saw.includes(bug));
        const tests: Member["tests"] = {};
        for (const { id, sites } of rows) tests[id] = sites.find(({ report }) => report.raw.includes(bug.name))!.tests;
        return { kind: bug.kind, hostEnd: false, tools: ["memcheck"], runIds: rows.map(({ id }) => id), tests };
      });
  }

  judge(bug: Bug) {
    this.history ??= new History(this.rows.flatMap((row) => this.placed(row)));
    const root = this.rootOf(bug);
    if (!this.judged.has(root)) this.judged.set(root, judge(this.membersOf(root), this.history));
    return this.judged.get(root)!;
  }

  private gates(root: Bug, rows: Row[]) {
    const seeing = rows.filter(({ saw }) => saw.some((bug) => this.rootOf(bug) === root));
    const standing = { review: "unreviewed" as Review, reviewedAt: null, ...this.reviews.get(root) };
    const startedAt = Math.max(...seeing.map((row) => row.startedAt));
    const subject = { revision: this.revisionOf(seeing[0]), committedAt: seeing[0].committedAt, startedAt };
    const known = isKnown({ ...standing, spans: ownSpans(this.judge(root)) }, subject);
    return gates({ ...standing, suppressed: false, known });
  }

  at = (commit: string | null) => this.rows.filter((row) => row.commit === commit && !row.modified);

  pullRequest(pr: number, commit: string | null) {
    const all = this.at(commit);
    const { runs, missing } = standingRuns(all.filter((row) => row.pr === pr));
    const gating = this.seenBy(all).some((bug) => this.gates(bug, all));
    return resultOf(
      { gating, accountedFor: runs.every(isAccountedFor) },
      isOwed({ missing, ...listChecks(runs, [], []) }),
    );
  }

  compare(before: string | null, after: string | null) {
    const [then, now] = [this.at(before), this.at(after)];
    const sides = [new Checks(then), new Checks(now)] as const;
    return this.seenBy([...then, ...now]).map((bug) => ({ bug, change: changeOf(this.membersOf(bug), ...sides) }));
  }

  coverage(target: string) {
    const own = this.rows.filter(({ place }) => place === "default");
    const newest = own
      .filter((row) => row.target === target && row.tool !== null)
      .sort((a, b) => compareRevisions(this.revisionOf(a)!, this.revisionOf(b)!))
      .at(-1);
    if (!newest) return undefined;
    const { commit } = newest;
    const extent = extentOf(new Checks(own.filter((row) => row.commit === commit)), target, "memcheck");
    return { commit, extent, findings: this.seenBy(this.at(commit).filter((row) => row.target === target)).length };
  }
}
