// A team whose true bugs are known: it commits, branches, merges and runs jobs, and things go wrong on the way.
import type { Kind } from "@/core/schema/kinds";
import type { Reason, Run, Upload } from "@/core/schema/upload";
import { fault, runOf } from "../../app/uploads";

export interface Bug {
  name: string;
  kind: Kind;
  target: string;
  /** The tests of a process run in order, so a fault in one hides those after it. */
  test: number;
  rank: number;
  /** The only kind of GPU that shows it, if there is one. */
  gpu: string | null;
  steady: boolean;
}

export interface Code {
  commit: string | null;
  at: number;
  bugs: Set<Bug>;
  /** A target with a test that fails for no bug's sake. */
  failing: string | null;
}

export interface Setup {
  target: string;
  gpu: string | null;
  /** The one test that a filter leaves. */
  only: number | null;
  leaks: boolean;
}

export interface Job extends Setup {
  code: Code;
  where: keyof typeof ORIGINS;
  pr: number | null;
}

/** What truly happened in one process: a rank, a shard, or the whole job. */
export interface Process {
  job: Job;
  part: number;
  startedAt: number;
  saw: Bug[];
  /** Whether every test ran to its end and passed. */
  ok: boolean;
}

export interface Sent {
  upload: Upload;
  processes: Process[];
}

export type Event =
  | { type: "upload" | "removal"; sent: Sent }
  | { type: "review"; bug: Bug; review: "confirmed" | "intended"; at: number }
  | { type: "merge"; bug: Bug; into: Bug };

/** `suite` runs in two shards and `mpi` in two ranks, which upload apart. `logs` is two ranks' logs, imported together. */
export const PARTS = { fft: 1, blas: 1, suite: 2, mpi: 2, logs: 2 };
const TESTS = 3;
const MINUTE = 60_000;

const ORIGINS = {
  main: { branch: "main", proof: "ci" },
  "pull request": { branch: "topic", proof: "ci" },
  fork: { branch: "main", proof: "ci" },
  push: { branch: "topic", proof: "ci" },
  "local changes": { branch: "main", proof: "git", dirty: true },
  unpushed: { branch: "main", proof: "none" },
  "outside git": { branch: null, proof: "none" },
} as const;

const CUT: Reason = { code: "cut-short", message: "The log ends early." };
const FAILED: Reason = { code: "program-failed", message: "The program exited with status 1." };

export class Team {
  readonly events: Event[] = [];
  readonly main: Code[] = [];
  readonly bugs: Bug[];
  /** The head of each pull request, by its number less one. */
  readonly pulls: { head: Code; base: Code }[] = [];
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
    this.bugs = [0, 1, 2].map((index) => this.newBug(index));
    this.main.push(this.commit(new Set(this.bugs.filter(() => this.chance(0.5)))));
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
    const [test, rank] = [Math.floor(this.random() * TESTS), this.pick([0, 1])];
    const gpu = isRun && this.chance(0.2) ? "A100" : null;
    return {
      name: `bug${index}`,
      kind,
      target,
      test,
      rank,
      gpu,
      steady: kind !== "uninitialized-read" || this.chance(0.6),
    };
  }

  private commit(bugs: Set<Bug>): Code {
    const failing = this.chance(0.08) ? this.pick(this.targets) : null;
    return { commit: `c${++this.count}`, at: this.tick(), bugs, failing };
  }

  /** The same code with a bug brought in or taken out, or with neither. */
  private edited({ bugs }: Code) {
    const [after, bug] = [new Set(bugs), this.pick(this.bugs)];
    if (this.chance(0.75) && !after.delete(bug)) after.add(bug);
    return this.commit(after);
  }

  private job(where: Job["where"], code: Code, pr: number | null = null): Job {
    const target = this.targets[this.chance(0.75) ? 0 : 1];
    if (target === "logs") return { where, code, pr, target, gpu: null, only: null, leaks: false };
    const only = this.chance(0.15) ? Math.floor(this.random() * TESTS) : null;
    return { where, code, pr, target, gpu: this.chance(0.2) ? "A100" : "H100", only, leaks: this.chance(0.8) };
  }

  private step() {
    const roll = this.random();
    if (roll < 0.3) {
      this.main.push(this.edited(this.head));
      this.run(this.job("main", this.head));
    } else if (roll < 0.48) this.run(this.chance(0.7) ? this.jobs.at(-1)! : this.pick(this.jobs));
    else if (roll < 0.55) this.run(this.job("main", this.pick(this.main)));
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
    this.main.push(base === this.head ? head : this.commit(new Set(bugs)));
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

  /** Every bug is fixed, and each of the default branch's jobs runs once more, with no mishap. */
  private finish() {
    while (this.spool.length > 0) this.deliver(this.spool.shift());
    this.main.push({ ...this.commit(new Set()), failing: null });
    const own = this.jobs.filter(({ where }) => where === "main");
    const setups = new Map(own.map((job) => [[job.target, job.gpu, job.only, job.leaks].join(), job]));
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
    const parts = Array.from({ length: PARTS[job.target] }, (_, part) => {
      const { run, saw, ok } = this.process(job, part, mishaps && this.chance(0.12));
      run.startedAt = new Date(startedAt).toISOString();
      return { run, process: { job, part, saw, ok, startedAt } };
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

  private process(job: Job, part: number, isCut: boolean) {
    const { code, target, gpu, only, leaks } = job;
    // Each commit deals the tests to the shards anew.
    const isMine = (bug: Bug) =>
      target === "suite" ? (bug.test + code.at / MINUTE) % 2 === part : PARTS[target] === 1 || bug.rank === part;
    const end = isCut ? Math.floor(this.random() * TESTS) : TESTS;
    const met = this.bugs
      .filter((bug) => code.bugs.has(bug) && bug.target === target && isMine(bug) && bug.test < end)
      .filter((bug) => (bug.gpu ?? gpu) === gpu && (only ?? bug.test) === bug.test && (leaks || bug.kind !== "leak"))
      .filter((bug) => bug.steady || this.chance(0.5))
      .sort((a, b) => a.test - b.test);
    const faultAt = met.findIndex(({ kind }) => kind === "out-of-bounds");
    const saw = faultAt < 0 ? met : met.slice(0, faultAt + 1);
    const reasons = [...(isCut ? [CUT] : []), ...(code.failing === target ? [FAILED] : [])];
    const sites = saw.map(({ name, kind }) => fault(name, 10, 1, { kind }));
    const how: Partial<Run> =
      target === "logs"
        ? { source: "import", logName: `rank${part}.log`, tool: isCut && saw.length === 0 ? null : "memcheck" }
        : {
            machine: { gpu: gpu! },
            durationMs: MINUTE / 2,
            settings: { "leak-check": leaks ? "full" : "no" },
            ...(only !== null && { filtered: true, narrowing: { GTEST_FILTER: `Test${only}.*` } }),
            ...(target === "mpi" && { rank: { index: part, count: 2 } }),
          };
    const run = runOf(sites, { target, named: true, reasons, ...how });
    return { saw, ok: reasons.length === 0 && faultAt < 0, run };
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
