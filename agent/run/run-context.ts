// What a run of one command and a run of a list share: all that comes before the programs, and after them.
import type { Run } from "@/core/schema/upload";
import type { Rule } from "@/core/schema/rule";
import { factsOf, inspectNode, type Node } from "../context/machine";
import { type Rank, readRank } from "../context/ranks";
import { resolveWhere, type Where } from "../context/where";
import { findBoard } from "../delivery/board";
import { deliver, type ListDelivery } from "../delivery/deliver";
import { EXIT } from "../shared/exit";
import type { RunOptions } from "./options";
import { RankMeeting } from "./rank-meeting";
import { Interruption } from "../shared/process/interruption";
import { loadRules } from "../context/rule-file";

export interface RunContext {
  options: RunOptions;
  where: Where;
  node: Node;
  rules: Rule[] | undefined;
  rank: Rank | undefined;
  meeting: RankMeeting | undefined;
  interruption: Interruption;
}

/** Whoever interrupted is waiting, and a scheduler's SIGKILL is not far behind. */
const INTERRUPTED_UPLOAD_MS = 5000;

/** From here on, a signal is a request to stop. */
export async function openRun(options: RunOptions): Promise<RunContext> {
  const [where, node] = await Promise.all([resolveWhere(options), inspectNode(), findBoard()]);
  where.revision.node = factsOf(node);
  const rules = await loadRules(options, where);
  const rank = readRank();
  const meeting = rank && (await RankMeeting.join(rank));
  return { options, where, node, rules, rank, meeting, interruption: new Interruption() };
}

/** Delivers the runs, and gives the exit code. */
export async function conclude(
  { options, where, rules, meeting, interruption }: RunContext,
  runs: Run[],
  revision: Where["revision"] = where.revision,
  list: ListDelivery = {},
): Promise<number> {
  const exports = await Promise.all((options.export ?? []).map(async (each) => meeting?.claim(each) ?? each));
  const uploadTimeout = Math.min(options.uploadTimeout, interruption.signal.aborted ? INTERRUPTED_UPLOAD_MS : Infinity);
  return deliver(
    runs,
    { ...where, revision },
    {
      ...{ spool: options.spool, summary: options.summary, export: exports, rules, uploadTimeout, ...list },
      cancel: interruption.renew(),
      // Standard output is the program's.
      output: process.stderr,
    },
  );
}

/** A rank that fails first lets the others store their results. */
export async function leave({ meeting, interruption }: RunContext, code: number): Promise<number> {
  await meeting?.arrive();
  if (code !== EXIT.ok && !interruption.happened) await meeting?.awaitOthers(interruption.signal);
  return code;
}
