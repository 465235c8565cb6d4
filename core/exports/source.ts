import { type Ending, gapsOf, isAccountedFor } from "../evidence/accounted";
import type { Kind } from "../schema/kinds";
import type { Report, Snippet } from "../schema/report";
import type { Location, Reason } from "../schema/upload";
import type { Review, Status } from "../schema/vocabulary";

/** A finding as every export sees it, on the board or with none. */
export interface ExportedFinding {
  /** Null with no board, as is `url`. */
  id: string | null;
  url: string | null;
  title: string;
  kind: Kind;
  location: Location | null;
  status: Status;
  review: Review;
  /** The reason of its review. */
  reason: string | null;
  /** The reason of the rule that suppresses it. */
  suppression: string | null;
  /** Whether it fails a test report. */
  gates: boolean;
  count: number;
  tools: string[];
  targets: string[];
  tests: string[];
  firstSeenAt: string | null;
  lastSeenAt: string | null;
  fingerprint: string;
  report: Report;
  snippets: Snippet[];
}

export interface ExportedRun {
  target: string;
  tool: string | null;
  /** Why it checked less than its scope; empty if it did not. */
  reasons: Reason[];
  /** Whether its own findings excuse those. */
  accountedFor: boolean;
  findingCount: number;
}

export function exportedRun(run: Ending & Pick<ExportedRun, "target" | "tool" | "findingCount">): ExportedRun {
  const { target, tool, findingCount } = run;
  return { target, tool, reasons: gapsOf(run), accountedFor: isAccountedFor(run), findingCount };
}

/** A target of a list that is disabled, or that skipped itself. */
export interface SkippedRun extends Pick<ExportedRun, "target" | "tool"> {
  why: string;
}

export interface ExportSource {
  /** The runs that the findings rest on. */
  runs: ExportedRun[];
  skipped?: SkippedRun[];
  /** What earlier runs of the same commit found and these missed. It fails them all the same. */
  earlier?: Pick<ExportedFinding, "id" | "title" | "location" | "url">[];
  /** Why a job's result will not reach the board, which fails that job. */
  lost?: string;
  /** In batches, so that an export of any size takes the memory of one. */
  findings: AsyncIterable<ExportedFinding[]> | Iterable<ExportedFinding[]>;
}

export type Writer = (source: ExportSource) => AsyncGenerator<string>;

export const nameOfRun = ({ target, tool }: ExportedRun | SkippedRun): string =>
  tool ? `${target} under ${tool}` : target;

export const whyIncomplete = ({ reasons }: ExportedRun): string => reasons.map(({ message }) => message).join(" ");

/** The items of a JSON array, without its brackets. */
export async function* jsonItems(
  { findings }: ExportSource,
  itemOf: (finding: ExportedFinding) => object,
): AsyncGenerator<string> {
  let first = true;
  for await (const batch of findings) {
    if (batch.length === 0) continue;
    yield (first ? "\n" : ",\n") + batch.map((finding) => JSON.stringify(itemOf(finding))).join(",\n");
    first = false;
  }
}
