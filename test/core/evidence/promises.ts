// What the board promises a team, held against what truly happened. Nothing here asks the model what is right.
import { turnsOf } from "@/core/evidence/judge";
import { ModelBoard } from "./model-board";
import { type Bug, type Code, type Event, type Job, PARTS, type Process, type Sent, Team } from "./team";

/** How often each promise had something to say, so that none is kept for want of a case. */
export type Tally = Record<string, number>;

/** Plays the histories with these seeds, and throws at the first broken promise. */
export function play(from: number, to: number): Tally {
  const tally: Tally = {};
  for (let seed = from; seed < to; seed++) new Audit(new Team(seed), tally).run();
  return tally;
}

const isMain = ({ job }: Process) => job.where === "main";
const isOf = ({ job }: Process, code: Code) => job.code === code;
const sameSetup = (a: Job, b: Job) =>
  a.target === b.target && a.gpu === b.gpu && a.only === b.only && a.leaks === b.leaks;

class Audit {
  private readonly board: ModelBoard;
  private processes: Process[] = [];
  private readonly reviews = new Map<Bug, Event & { type: "review" }>();

  constructor(
    private readonly team: Team,
    private readonly tally: Tally,
  ) {
    this.board = new ModelBoard(team.bugs);
  }

  private hold(promise: string, isKept: boolean) {
    this.tally[promise] = (this.tally[promise] ?? 0) + 1;
    if (!isKept) throw new Error(`History ${this.team.seed} breaks the promise: ${promise}`);
  }

  run() {
    const { events, main, seed } = this.team;
    const ending = events.findIndex((event) => event.type === "upload" && isOf(event.sent.processes[0], main.at(-1)!));
    events.forEach((event, index) => {
      if (index === ending || index === seed % ending) this.auditBoard();
      if (event.type === "upload") return this.auditJob(event.sent, () => this.board.take(event)!);
      this.board.take(event);
      if (event.type === "review") this.reviews.set(event.bug, event);
      if (event.type === "removal")
        this.processes = this.processes.filter((one) => !event.sent.processes.includes(one));
    });
    this.auditEnd();
  }

  private familyOf = (bug: Bug) =>
    this.team.bugs.filter((other) => this.board.rootOf(other) === this.board.rootOf(bug));
  private isPlain = (bug: Bug) => bug.steady && this.familyOf(bug).length === 1;
  private sawIt = (process: Process, bug: Bug) => this.familyOf(bug).some((member) => process.saw.includes(member));
  private onMain = (bug: Bug) => this.processes.filter((process) => isMain(process) && this.sawIt(process, bug));

  /** Whether the bug is not this code's doing, or a person has taken it on. */
  private isExcused(bug: Bug, code: Code) {
    const { review } = this.reviews.get(this.board.rootOf(bug)) ?? {};
    const isRevision = this.processes.some((process) => isMain(process) && isOf(process, code));
    const shown = this.onMain(bug);
    return review === "intended" || shown.some(({ job }) => review || !isRevision || job.code.at < code.at);
  }

  private auditJob({ processes }: Sent, send: () => { result: string; gating: Bug[] }) {
    const [{ job, part, startedAt }] = processes;
    const saw = processes.flatMap((process) => process.saw);
    const isNewest = this.processes.every((other) => !isMain(other) || other.job.code.at < job.code.at);
    const wereFixed = isNewest ? saw.filter((bug) => this.board.judge(bug).status === "fixed") : [];
    const { result, gating } = send();
    const gates = (bug: Bug) => gating.includes(this.board.rootOf(bug));
    const tries = this.processes.filter(
      (other) => isOf(other, job.code) && sameSetup(other.job, job) && other.part === part,
    );
    const before = job.where === "main" || job.pr ? tries.flatMap((other) => other.saw) : [];
    this.processes.push(...processes);

    if (result === "passed") {
      this.hold(
        "a green job has no failure",
        processes.every(({ ok }) => ok),
      );
      for (const bug of [...saw, ...before]) this.hold("a green job has no new bug", this.isExcused(bug, job.code));
    }
    for (const bug of wereFixed) {
      const { review, at = 0 } = this.reviews.get(this.board.rootOf(bug)) ?? {};
      if (review !== "intended" && at < startedAt && this.board.judge(bug).status !== "open")
        this.hold("a fixed bug's return gates", gates(bug));
    }
    for (const bug of saw.filter(this.isPlain)) {
      const lives = this.team.main.filter(({ at }) => at <= job.code.at);
      const since = lives.findLast(({ bugs }) => !bugs.has(bug))?.at ?? 0;
      const isOld = this.onMain(bug).some((shown) => since < shown.job.code.at && shown.job.code.at < job.code.at);
      if (isOld && (job.where === "main" || isNewest))
        this.hold("a bug that the default branch has fails no later job", !gates(bug));
    }
  }

  private auditBoard() {
    const { bugs, pulls, main } = this.team;
    for (const bug of bugs) this.auditStatus(bug);
    pulls.forEach(({ head }, index) => this.auditPull(index + 1, head));
    for (const target of new Set(bugs.map((bug) => bug.target))) this.auditCoverage(target);
    const ran = main.filter((code) => this.processes.some((process) => isOf(process, code))).slice(-3);
    ran.slice(1).forEach((after, index) => this.auditCompare(ran[index], after));
  }

  private auditPull(pr: number, head: Code) {
    if (this.board.pullRequest(pr, head.commit) !== "passed") return;
    const all = this.processes.filter((process) => isOf(process, head));
    for (const bug of all.flatMap(({ saw }) => saw))
      this.hold("a green pull request has no new bug", this.isExcused(bug, head));
    const own = all.filter(({ job }) => job.pr === pr);
    this.hold("a green pull request has had a run", own.length > 0);
    for (const { job, part, startedAt } of own) {
      const alike = own.filter((other) => sameSetup(other.job, job));
      const isAnswered = alike.some((other) => other.part === part && other.ok && other.startedAt >= startedAt);
      this.hold("a green pull request has no failure that a retry did not answer", isAnswered);
      const parts = new Set(alike.map((other) => other.part)).size;
      if (job.target !== "logs")
        this.hold("a green pull request has all ranks and shards", parts === PARTS[job.target]);
    }
  }

  /** The default branch's processes that ran well at this code and could have shown what `seen` showed, a list for each part. */
  private wholeAt(code: Code, seen: Process, bug: Bug) {
    const { target, gpu, only } = seen.job;
    const able = this.processes.filter(
      ({ job, ok }) =>
        ok &&
        job.where === "main" &&
        job.code === code &&
        job.target === target &&
        (job.only ?? only) === only &&
        (job.leaks || bug.kind !== "leak"),
    );
    const parts = target === "logs" ? [seen.part] : [0, 1].slice(0, PARTS[target]);
    const mayDiffer = (part: number) => target === "suite" && part !== seen.part;
    return parts.map((part) =>
      able.filter((other) => other.part === part && (other.job.gpu === gpu || mayDiffer(part))),
    );
  }

  private auditStatus(bug: Bug) {
    const { status, spans, onDefaultBranch } = this.board.judge(bug);
    const shown = this.onMain(bug);
    this.hold("a finding is the default branch's if a job of that branch saw it", onDefaultBranch === shown.length > 0);
    if (shown.length === 0) return;
    this.hold(
      "the trend counts a finding as open while its status is",
      (turnsOf(spans).length % 2 === 0) === (status === "fixed"),
    );
    if (status !== "fixed") return;
    const fixedIn = this.team.main.find(({ at }) => at === spans.at(-1)!.end!.fixed.revision.at)!;
    this.hold("a fix is a commit of the default branch", fixedIn !== undefined);
    this.hold(
      "no run saw a finding in the commit that fixed it",
      !this.processes.some((one) => isOf(one, fixedIn) && this.sawIt(one, bug)),
    );
    for (const seen of shown.filter(({ saw }) => saw.includes(bug))) {
      const later = this.team.main.filter(({ at }) => seen.job.code.at < at && at <= fixedIn.at);
      const checks = later.reduce(
        (sum, code) => sum + Math.min(...this.wholeAt(code, seen, bug).map(({ length }) => length)),
        0,
      );
      // Which shard must be on the sighting's GPU follows the latest sighting, so each one is held only where there are none.
      if (seen.job.target !== "suite") this.hold("nothing is fixed without a whole check", checks > 0);
      const wasMissed = this.wholeAt(seen.job.code, seen, bug)[0].some((other) => !this.sawIt(other, bug));
      if (PARTS[bug.target] === 1 && wasMissed)
        this.hold("one clean run does not fix a bug that was seen to hide", checks > 1);
    }
    if (this.isPlain(bug)) {
      const last = Math.max(...shown.map(({ job }) => job.code.at));
      const isGone = this.team.main.some(({ at, bugs }) => last < at && at <= fixedIn.at && !bugs.has(bug));
      this.hold("a steady bug is fixed only once it is gone", isGone);
    }
  }

  private auditCoverage(target: string) {
    const { commit, extent, findings } = this.board.coverage(target) ?? {};
    if (extent !== "whole" || findings) return;
    const code = this.team.main.find((each) => each.commit === commit)!;
    this.hold("Coverage tells of a commit of the default branch", code !== undefined);
    const ran = this.processes.filter((process) => isMain(process) && process.job.target === target);
    this.hold(
      "Coverage tells of the newest commit",
      target === "logs" || ran.every(({ job }) => job.code.at <= code.at),
    );
    const there = ran.filter((process) => isOf(process, code));
    for (const bug of code.bugs) {
      const isMet =
        bug.target === target &&
        bug.kind !== "leak" &&
        bug.gpu === null &&
        (target !== "logs" || there.some(({ part }) => part === bug.rank));
      if (bug.steady) this.hold("Coverage is not clean with a steady bug", !isMet);
    }
  }

  private auditCompare(before: Code, after: Code) {
    for (const { bug, change } of this.board.compare(before.commit, after.commit)) {
      const [then, now] = [before, after].map((code) =>
        this.processes.some((one) => isOf(one, code) && this.sawIt(one, bug)),
      );
      this.hold("Compare has in both what both saw", (change === "kept") === (then && now));
      if (!this.isPlain(bug) || (bug.target === "suite" && bug.gpu)) continue;
      if (change === "gone") this.hold("what Compare calls gone is gone", !after.bugs.has(bug));
      if (change === "added") this.hold("what Compare calls new is new", !before.bugs.has(bug));
    }
  }

  private auditEnd() {
    const { bugs, main } = this.team;
    for (const bug of bugs.filter((each) => this.isPlain(each) && this.onMain(each).length > 0)) {
      // One that keeps coming back is taken for flaky.
      const lives = main.filter((code, index) => code.bugs.has(bug) && !main[index - 1]?.bugs.has(bug)).length;
      if (lives <= 2) this.hold("a steady bug that is gone does close", this.board.judge(bug).status === "fixed");
    }
  }
}
