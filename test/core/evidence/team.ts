// A team whose true bugs are known: it commits, branches, merges and runs jobs, and things go wrong on the way.
import type { Kind } from "@/core/schema/kinds";
import type { Run, Upload } from "@/core/schema/upload";
import { type Bug, type Code, type Fate, MOST_RANKS, type Setup, TESTS } from "./team-code";
import { execute, MINUTE, type Outcome, tell, type Telling } from "./team-process";

export interface Job extends Setup {
  code: Code;
  where: keyof typeof ORIGINS;
  pr: number | null;
}

/** What truly happened in one process: a rank, a shard, or the whole job. */
export interface Process extends Outcome {
  job: Job;
  part: number;
  startedAt: number;
}

export interface Sent {
  upload: Upload;
  processes: Process[];
}

export type Event =
  | { type: "upload" | "removal"; sent: Sent }
  | { type: "review"; bug: Bug; review: "confirmed" | "intended"; at: number }
  | { type: "merge"; bug: Bug; into: Bug };

/** `suite` runs in shards and `mpi` in ranks, which upload apart. `logs` is two ranks' logs, imported together. */
const PARTS = { fft: 1, blas: 1, suite: 2, mpi: 2, logs: 2 };

const ORIGINS = {
  main: { branch: "main", proof: "ci" },
  "pull request": { branch: "topic", proof: "ci" },
  fork: { branch: "main", proof: "ci" },
  push: { branch: "topic", proof: "ci" },
  "local changes": { branch: "main", proof: "git", dirty: true },
  unpushed: { branch: "main", proof: "none" },
  "outside git": { branch: null, proof: "none" },
} as const;

/** What a test is written to do. The other fates are passing ones. */
const NATURES: Fate[] = ["runs", "runs", "runs", "runs", "Hopper", "first rank", "second rank"];

export class Team {
  readonly events: Event[] = [];
  readonly main: Code[] = [];
  readonly bugs: Bug[];
  /** The head of each pull request, by its number less one. */
  readonly pulls: { head: Code; base: Code }[] = [];
  readonly telling: Telling;
  private readonly targets: string[];
  private readonly jobs: Job[] = [];
  private readonly spool: Sent[] = [];
  private readonly stored: Sent[] = [];
  private readonly decided = new Set<Bug>();
  private clock = Date.UTC(2020, 0, 1);
  private count = 0;
  private state: number;

  constructor(
    readonly seed: number,
    steps = 14,
  ) {
    this.state = Math.imul(seed + 1, 0x9e3779b1);
    this.targets = [this.pick(Object.keys(PARTS)), this.pick(Object.keys(PARTS))];
    this.telling = this.pick<Telling>(["nothing", "left out", "own shard", "taken", "selection"]);
    this.bugs = [0, 1, 2].map((index) => this.newBug(index));
    const bugs = new Set(this.bugs.filter(() => this.chance(0.5)));
    const tests = TESTS.map((test) => ({
      name: `Test${test}.First`,
      fate: this.telling === "nothing" ? "runs" : this.pick(NATURES),
    }));
    this.main.push(this.commit({ bugs, halfFixed: new Set(), tests }));
    this.run(this.job("main", this.head), false);
    for (let step = 0; step < steps; step++) this.step();
    this.finish();
  }

  private get head() {
    return this.main.at(-1)!;
  }

  private random() {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return (this.state >>> 0) / 2 ** 32;
  }

  private chance = (odds: number) => this.random() < odds;
  private pick = <T>(items: readonly T[]) => items[Math.floor(this.random() * items.length)];
  private tick = () => (this.clock += MINUTE);

  private newBug(index: number): Bug {
    const target = this.targets[index === 2 ? 1 : 0];
    const isRun = target !== "logs";
    const kind = this.pick<Kind>([
      "uninitialized-read",
      "uninitialized-read",
      "out-of-bounds",
      isRun ? "leak" : "out-of-bounds",
    ]);
    const nameless = this.chance(0.25);
    const tests = nameless ? [this.pick(TESTS)] : [...new Set([this.pick(TESTS), this.pick(TESTS)])];
    const gpu = isRun && this.chance(0.2) ? "A100" : null;
    return {
      name: `bug${index}`,
      kind,
      target,
      tests,
      nameless,
      rank: this.pick([0, 1]),
      ranks: this.pick([2, 2, MOST_RANKS]),
      gpu,
      steady: kind !== "uninitialized-read" || this.chance(0.6),
    };
  }

  private commit({ bugs, halfFixed, tests }: Pick<Code, "bugs" | "halfFixed" | "tests">): Code {
    const failing = this.chance(0.12) ? { target: this.pick(this.targets), test: this.pick(TESTS) } : null;
    return { commit: `c${++this.count}`, at: this.tick(), bugs, halfFixed, tests, failing };
  }

  /** The same code with a bug brought in, half fixed or taken out, or with none of that. A test may change too. */
  private edited(code: Code) {
    const [bugs, halfFixed, bug] = [new Set(code.bugs), new Set(code.halfFixed), this.pick(this.bugs)];
    if (bugs.has(bug) && !halfFixed.has(bug) && this.chance(0.25)) halfFixed.add(bug);
    else if (this.chance(0.7)) {
      halfFixed.delete(bug);
      if (!bugs.delete(bug)) bugs.add(bug);
    }
    const changesTest = this.telling !== "nothing" && this.chance(0.45);
    return this.commit({ bugs, halfFixed, tests: changesTest ? this.withTestEdited(code) : code.tests });
  }

  private withTestEdited({ tests }: Code) {
    const test = this.pick(TESTS);
    const { name, fate } = tests[test];
    const edit = this.pick([
      "skipped",
      "skipped",
      "deselected",
      "deselected",
      "first rank",
      "renamed",
      "renamed and skipped",
      "removed",
    ] as const);
    if (fate === "removed") return tests;
    if (edit === "removed") return tests.with(test, { name: "", fate: edit });
    const renamed = `Test${test}.Since${this.count}`;
    if (edit === "renamed") return tests.with(test, { name: renamed, fate });
    if (edit === "renamed and skipped") return tests.with(test, { name: renamed, fate: "skipped" });
    const nature = this.main[0].tests[test].fate;
    if (edit === "first rank" && nature !== "runs") return tests;
    return tests.with(test, { name, fate: fate === nature ? edit : nature });
  }

  private job(where: Job["where"], code: Code, pr: number | null = null): Job {
    const target = this.targets[this.chance(0.75) ? 0 : 1];
    const parts = target === "mpi" && this.chance(0.35) ? MOST_RANKS : PARTS[target];
    if (target === "logs") return { where, code, pr, target, parts, gpu: null, only: null, leaks: false };
    const only = this.chance(0.15) ? this.pick(TESTS) : null;
    return { where, code, pr, target, parts, gpu: this.chance(0.2) ? "A100" : "H100", only, leaks: this.chance(0.8) };
  }

  /** The same job on the other kind of GPU, or with the other number of ranks. */
  private sibling(job: Job): Job {
    if (job.target === "mpi") return { ...job, parts: job.parts === MOST_RANKS ? PARTS.mpi : MOST_RANKS };
    return job.gpu ? { ...job, gpu: job.gpu === "A100" ? "H100" : "A100" } : job;
  }

  private step() {
    const roll = this.random();
    if (roll < 0.3) {
      this.main.push(this.edited(this.head));
      this.run(this.job("main", this.head));
    } else if (roll < 0.35) this.run(this.sibling(this.jobs.at(-1)!));
    else if (roll < 0.5) this.run(this.chance(0.7) ? this.jobs.at(-1)! : this.pick(this.jobs));
    else if (roll < 0.55) this.run(this.job("main", this.pick(this.main)));
    else if (roll < 0.58) this.run(this.job("push", this.head));
    else if (roll < 0.69) this.propose();
    else if (roll < 0.76) this.land();
    else if (roll < 0.85) this.tryOut();
    else if (roll < 0.9) this.deliver(this.spool.shift());
    else if (roll < 0.94) this.remove();
    else this.decide();
  }

  private propose() {
    const pr = this.pulls.push({ head: this.edited(this.head), base: this.head });
    const { head } = this.pulls[pr - 1];
    if (this.chance(0.2)) this.run(this.job("push", head));
    this.run(this.job(this.chance(0.2) ? "fork" : "pull request", head, pr));
  }

  private land() {
    const pull = this.pulls.at(-1);
    if (!pull || this.main.includes(pull.head)) return;
    const { head, base } = pull;
    const bugs = this.bugs.filter((bug) =>
      (head.bugs.has(bug) === base.bugs.has(bug) ? this.head : head).bugs.has(bug),
    );
    this.main.push(base === this.head ? head : this.commit({ ...this.head, bugs: new Set(bugs) }));
    this.run(this.job("main", this.head));
  }

  private tryOut() {
    const where = this.pick(["local changes", "unpushed", "outside git"] as const);
    const code = this.edited(this.head);
    if (where === "local changes") Object.assign(code, { commit: this.head.commit, at: this.head.at });
    this.run(this.job(where, where === "outside git" ? { ...code, commit: null } : code));
  }

  private isShown = (bug: Bug, among = this.stored) =>
    among.some(({ processes }) => processes.some(({ saw }) => saw.includes(bug)));

  private remove() {
    const sent = this.pick(this.stored.slice(1));
    const rest = this.stored.filter((other) => other !== sent);
    if (!sent || ![...this.decided].every((bug) => this.isShown(bug, rest))) return;
    this.stored.splice(this.stored.indexOf(sent), 1);
    this.events.push({ type: "removal", sent });
  }

  private decide() {
    const [bug, into] = this.bugs.filter((each) => this.isShown(each) && !this.decided.has(each));
    if (!bug) return;
    this.decided.add(bug);
    if (into && this.chance(0.4)) {
      this.decided.add(into);
      this.events.push({ type: "merge", bug, into });
    } else
      this.events.push({ type: "review", bug, review: this.chance(0.7) ? "confirmed" : "intended", at: this.tick() });
  }

  /** Every bug is fixed, every test that is left runs, and so does each of the default branch's jobs, with no mishap. */
  private finish() {
    while (this.spool.length > 0) this.deliver(this.spool.shift());
    const tests = this.head.tests.map(({ name, fate }, test) => ({
      name,
      fate: fate === "removed" ? fate : this.main[0].tests[test].fate,
    }));
    this.main.push(this.commit({ bugs: new Set(), halfFixed: new Set(), tests }));
    const own = this.jobs.filter(({ where }) => where === "main");
    const setups = new Map(own.map((job) => [[job.target, job.gpu, job.only, job.leaks, job.parts].join(), job]));
    for (const job of setups.values()) this.run({ ...job, code: this.head }, false);
  }

  private deliver(sent: Sent | undefined) {
    if (!sent) return;
    this.stored.push(sent);
    this.events.push({ type: "upload", sent });
  }

  private run(job: Job, mishaps = true) {
    this.jobs.push(job);
    const startedAt = this.tick();
    const [{ bugs, telling }, time] = [this, new Date(startedAt).toISOString()];
    const showsItself = ({ steady }: Bug) => steady || this.chance(0.5);
    const parts = Array.from({ length: job.parts }, (_, part) => {
      // A shard may land on the other kind of GPU.
      const own = job.target === "suite" && mishaps && this.chance(0.15) ? this.sibling(job) : job;
      if (own !== job) this.jobs.unshift(own);
      const circumstances = {
        bugs,
        telling,
        showsItself,
        cutAt: mishaps && this.chance(0.1) ? this.pick(TESTS) : null,
      };
      const outcome = execute(own, part, circumstances);
      const run = Object.assign(tell(own, part, outcome, circumstances), { startedAt: time });
      return { run, process: Object.assign(outcome, { job: own, part, startedAt }) };
    });
    const isImport = job.target === "logs";
    // Someone may import the first rank's log alone, and a rank or a shard may never report.
    const uploads = isImport ? [parts.slice(0, mishaps && this.chance(0.2) ? 1 : 2)] : parts.map((part) => [part]);
    for (const own of this.chance(0.5) ? uploads : uploads.toReversed()) {
      const sent = {
        upload: this.uploadOf(
          job,
          own.map(({ run }) => run),
          own[0].process.part,
        ),
        processes: own.map(({ process }) => process),
      };
      const fate = mishaps ? this.random() : 1;
      if (fate > 0.15) this.deliver(sent);
      else if (fate > 0.05) this.spool.push(sent);
    }
  }

  private uploadOf({ where, code, pr, target }: Job, runs: Run[], part: number): Upload {
    return {
      version: 1,
      project: `team-${this.seed}`,
      pr,
      commit: code.commit,
      runs,
      id: `00000000-0000-4000-8000-${String(++this.count).padStart(12, "0")}`,
      committedAt: code.commit ? new Date(code.at).toISOString() : undefined,
      shard: target === "suite" ? { index: part + 1, count: 2 } : undefined,
      ...ORIGINS[where],
    };
  }
}
