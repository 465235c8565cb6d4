// What the board promises a team, held against what truly happened. Nothing here asks the model what is right.
import { turnsOf } from "@/core/evidence/judge";
import { ModelBoard } from "./model-board";
import { type Event, type Job, type Process, type Sent, Team } from "./team";
import { type Bug, type Code, isAlike, reaches, TESTS } from "./team-code";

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
  a.target === b.target && a.gpu === b.gpu && a.only === b.only && a.leaks === b.leaks && a.parts === b.parts;
const testsThatShowed = ({ shown }: Process, bug: Bug) => shown.flatMap((one) => (one.bug === bug ? one.test : []));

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
    for (const bug of this.team.bugs) this.auditStatus(bug);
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
        "a green job has no failure but the tests that a fault aborted",
        processes.every(({ okButForFaults }) => okButForFaults),
      );
      for (const bug of [...saw, ...before]) this.hold("a green job has no new bug", this.isExcused(bug, job.code));
    }
    if (gating.length === 0 && processes.every(({ okButForFaults }) => okButForFaults))
      this.hold("a known fault excuses the test that it aborted", result === "passed");
    for (const bug of wereFixed) {
      const { review, at = 0 } = this.reviews.get(this.board.rootOf(bug)) ?? {};
      if (review !== "intended" && at < startedAt && this.board.judge(bug).status !== "open")
        this.hold("a fixed bug's return gates", gates(bug));
    }
    for (const bug of saw.filter(this.isPlain)) {
      const lives = this.team.main.filter(({ at }) => at <= job.code.at);
      const since = lives.findLast((code) => !isAlike(code, job.code, bug))?.at ?? 0;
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
      const isAnswered = alike.some(
        (other) => other.part === part && other.okButForFaults && other.startedAt >= startedAt,
      );
      this.hold("a green pull request has no failure that a retry did not answer", isAnswered);
      // Shards land on whatever node is free.
      const launch =
        job.target === "suite" ? own.filter((other) => sameSetup({ ...other.job, gpu: job.gpu }, job)) : alike;
      const parts = new Set(launch.map((other) => other.part)).size;
      if (job.target !== "logs") this.hold("a green pull request has all ranks and shards", parts === job.parts);
    }
  }

  /** How often the default branch truly looked again at this code, where `seen` had shown the bug in this test. */
  private checksAt(code: Code, seen: Process, bug: Bug, test: number) {
    const { target, gpu, only, parts } = seen.job;
    const isToldByTest = this.team.telling !== "nothing" && target !== "logs" && bug.kind !== "leak";
    const able = this.processes.filter(
      ({ job, ok }) =>
        job.code === code &&
        job.where === "main" &&
        job.target === target &&
        (ok || isToldByTest) &&
        (job.only ?? only) === only &&
        job.parts >= parts &&
        (job.leaks || bug.kind !== "leak"),
    );
    const isGone = code.tests[test].fate === "removed";
    const looked = able.filter(
      ({ job, part, tests }) =>
        (isGone || tests.passed.includes(test)) &&
        (target === "suite" ? job.gpu === gpu || !this.knowsShards : job.gpu === gpu && part === seen.part),
    );
    const hasAllParts = ({ job }: Process) =>
      target === "logs" ||
      new Set(able.flatMap((one) => (one.job.parts === job.parts ? one.part : []))).size === job.parts;
    return looked.filter(hasAllParts);
  }

  /** Whether runs tell which shard took a test. If not, one that moves to a shard on another GPU passes for checked. */
  private get knowsShards() {
    return !["nothing", "own shard"].includes(this.team.telling);
  }

  /** Whether this code would still show the bug where `seen` did. */
  private wouldShow = (code: Code, seen: Process, bug: Bug, test: number) =>
    reaches(code, seen.job, bug, test) && (bug.target !== "suite" || bug.gpu === null || this.knowsShards);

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
    const { gone } = spans.at(-1)!.end!;
    this.hold(
      "it counts as gone only after its last sighting",
      shown.every(({ job }) => job.code.at < gone.revision.at),
    );
    for (const seen of shown) {
      const later = this.team.main.filter(({ at }) => seen.job.code.at < at && at <= fixedIn.at);
      for (const test of testsThatShowed(seen, bug)) {
        const checks = later.flatMap((code) => this.checksAt(code, seen, bug, test)).length;
        this.hold("nothing is fixed until each test that showed it has run again or is gone", checks > 0);
        const wasMissed = this.checksAt(seen.job.code, seen, bug, test).some(
          (other) =>
            other.tests.passed.length === (other.job.only === null ? TESTS.length : 1) &&
            other.ok &&
            !this.sawIt(other, bug),
        );
        if (seen.job.parts === 1 && wasMissed)
          this.hold("one clean run does not fix a bug that was seen to hide", checks > 1);
        if (bug.steady)
          this.hold(
            "a steady bug is fixed only once it is gone",
            later.some((code) => !this.wouldShow(code, seen, bug, test)),
          );
      }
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
      const isRun = (test: number) => code.tests[test].fate === "runs";
      const isMet =
        bug.tests.some((test) => isRun(test) && there.every(({ job }) => reaches(code, job, bug, test))) &&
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
      if (change !== "gone" && change !== "added") continue;
      const [showing, lacking] = change === "gone" ? [before, after] : [after, before];
      const promise = change === "gone" ? "what Compare calls gone is gone" : "what Compare calls new is new";
      for (const seen of this.processes.filter((one) => isOf(one, showing)))
        for (const { bug: member, test } of seen.shown.filter(
          (one) => one.bug.steady && this.board.rootOf(one.bug) === bug,
        ))
          this.hold(promise, !this.wouldShow(lacking, seen, member, test));
    }
  }

  /** Whether the last commit's runs show that a test of this earlier process, which they lack, is gone. */
  private canTellGone({ job, tests: then }: Process) {
    const { main, telling } = this.team;
    const { tests, failing } = main.at(-1)!;
    // A list of the tests that were taken cannot, unless the same chose them.
    if (telling === "taken" || (telling === "selection" && (job.target === "suite" || then.leftOut.length > 0)))
      return false;
    // One that is new to it and goes unchecked may be that test.
    const isKnown = (test: number) =>
      job.code.tests[test].name === tests[test].name && Object.values(then).flat().includes(test);
    return TESTS.every(
      (test) => isKnown(test) || (["runs", "removed"].includes(tests[test].fate) && failing?.test !== test),
    );
  }

  private auditEnd() {
    const { bugs, main, telling } = this.team;
    const { failing, tests } = main.at(-1)!;
    for (const bug of bugs.filter((each) => this.isPlain(each) && this.onMain(each).length > 0)) {
      const shown = this.onMain(bug);
      const times = shown.map(({ job }) => job.code.at);
      const life = main.filter(({ at }) => Math.min(...times) <= at && at <= Math.max(...times));
      // One that keeps coming back, or that shows in one of a commit's jobs and no longer in another, is taken for flaky.
      const changes = life.filter((code, index) => index > 0 && !isAlike(code, life[index - 1], bug));
      const isSteady = changes.every(
        (code) => !code.halfFixed.has(bug) && bug.tests.every((test) => code.tests[test].name),
      );
      if (!isSteady || changes.filter((code, index) => code.bugs.has(bug) || index > 1).length > 1) continue;
      // A finding with no test may be the doing of any that ran.
      const suspectsOf = (seen: Process) =>
        bug.nameless ? [...seen.tests.passed, ...seen.tests.failed, ...seen.tests.aborted] : testsThatShowed(seen, bug);
      const hasKeptNames = shown.every((seen) =>
        suspectsOf(seen).every((test) => seen.job.code.tests[test].name === tests[test].name),
      );
      if (!hasKeptNames && !shown.every((seen) => this.canTellGone(seen))) continue;
      const isFixed = this.board.judge(bug).status === "fixed";
      const isToldByTest = telling !== "nothing" && bug.target !== "logs" && bug.kind !== "leak" && !bug.nameless;
      if (failing?.target !== bug.target)
        this.hold(
          hasKeptNames ? "a steady bug that is gone does close" : "also if its test is gone or renamed",
          isFixed,
        );
      else if (
        isToldByTest &&
        !bug.tests.includes(failing.test) &&
        (bug.target !== "mpi" || bug.tests.every((test) => tests[test].fate === "runs"))
      )
        this.hold("also while another test fails", isFixed);
    }
  }
}
