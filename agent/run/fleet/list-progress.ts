import { createReadStream } from "node:fs";
import { groupSites } from "@/core/identity/bugs";
import { groupBy } from "@/core/base/group";
import { clip } from "@/core/base/words";
import { verdictOf } from "@/core/runs/verdict";
import type { Gpu } from "@/agent/context/gpus";
import { readTails } from "@/agent/shared/process/output-tail";
import { secretsOf } from "../run-target";
import type { Output } from "@/agent/shared/process/ending";
import { drained, plural, printable, tell } from "@/agent/shared/terminal";
import type { ListOptions } from "../options";
import { type Job, wasStarted } from "./results";

const HEARTBEAT_MS = 60_000;
const TAIL_BYTES = 4096;
/** Enough of a UUID to tell a node's GPUs apart. */
const ID_LENGTH = 13;

const STATES = ["clean", "with findings", "incomplete", "never ran", "skipped"] as const;

const labelOf = ({ target, choice }: Job): string => `${target.name} under ${choice.tool}`;

function stateOf({ run, skipped }: Job): (typeof STATES)[number] {
  if (skipped) return "skipped";
  if (!run || !wasStarted(run)) return "never ran";
  const { outcome } = verdictOf(run);
  return outcome === "findings" ? "with findings" : outcome;
}

/** Tells of each target once, as it ends, so that the output of several never mixes. */
export class ListProgress {
  private readonly running = new Map<Job, number>();
  private readonly tails = new Map<Job, string>();
  private readonly heartbeat = setInterval(() => this.showRunning(), HEARTBEAT_MS).unref();
  private printing = Promise.resolve();
  private done = 0;

  constructor(
    private readonly jobs: Job[],
    private readonly showOutput: ListOptions["showOutput"] = "failed",
  ) {}

  started(job: Job): void {
    this.running.set(job, Date.now());
  }

  /** Takes what is to be shown of a program's output, while its files still exist. */
  async keepOutput(job: Job, output: Output, failed: boolean): Promise<void> {
    if (this.showOutput === "all") return (this.printing = this.printing.then(() => printWhole(job, output)));
    if (this.showOutput === "none" || !failed) return;
    const { stdout, stderr } = await readTails(output, TAIL_BYTES, secretsOf(job.target));
    this.tails.set(job, [stdout.trimEnd(), stderr.trimEnd()].filter(Boolean).join("\n"));
  }

  ended(job: Job, gpus: Gpu[]): void {
    const { run, skipped } = job;
    const state = stateOf(job);
    const outcome = run && state === "with findings" ? plural(groupSites(run.sites).length, "finding") : state;
    const took = run?.durationMs === undefined ? "" : ` in ${(run.durationMs / 1000).toFixed(1)} s`;
    const place = gpus.length > 0 ? ` on GPU ${gpus.map(({ id }) => clip(id, ID_LENGTH)).join(",")}` : "";
    const why = skipped ?? run?.reasons[0]?.message;
    tell(`[${++this.done}/${this.jobs.length}] ${labelOf(job)}: ${outcome}${took}${place}${why ? `. ${why}` : ""}`);
    const tail = skipped ? undefined : this.tails.get(job);
    if (tail) process.stderr.write(tail.replace(/^.*$/gm, (line) => `  | ${printable(line)}`) + "\n");
    this.tails.delete(job);
    this.running.delete(job);
    this.heartbeat.refresh();
  }

  end(): void {
    clearInterval(this.heartbeat);
  }

  /** Such as "12 runs of 6 targets: 10 clean, 1 with findings, 1 skipped." */
  tally(): string {
    const byState = groupBy(this.jobs, stateOf);
    const counts = STATES.flatMap((state) => (byState.has(state) ? `${byState.get(state)?.length} ${state}` : []));
    const targets = new Set(this.jobs.map(({ target }) => target)).size;
    const runs = targets === this.jobs.length ? "" : `${plural(this.jobs.length, "run")} of `;
    return targets === 0 ? "This shard has no targets." : `${runs}${plural(targets, "target")}: ${counts.join(", ")}.`;
  }

  private showRunning(): void {
    const minutesOf = (since: number): number => Math.round((Date.now() - since) / 60_000);
    tell(`running ${[...this.running].map(([job, since]) => `${labelOf(job)} (${minutesOf(since)} min)`).join(", ")}`);
  }
}

async function printWhole(job: Job, output: Output): Promise<void> {
  for (const name of ["stdout", "stderr"] as const) {
    let last: Buffer | undefined;
    for await (const chunk of createReadStream(output[name]) as AsyncIterable<Buffer>) {
      if (!last) process[name].write(`==> ${printable(labelOf(job))} <==\n`);
      if (!process[name].write(chunk)) await drained(process[name]);
      last = chunk;
    }
    if (last && last.at(-1) !== 0x0a) process[name].write("\n");
  }
}
