import { type Transcript, transcriptSchema } from "@/core/debugger/script";
import { type DebugTarget, debugTargetOf } from "@/core/debugger/target";
import type { OneTest } from "@/core/suites/one-test";
import { testsOf } from "@/core/schema/suite";
import type { Principal } from "../auth/principal";
import { getDb } from "@/app/_server/platform/db";
import { storable } from "@/app/_server/platform/db/storable";
import type { FindingDetail } from "../findings/detail";
import { validate } from "@/app/_server/platform/http/refusal";

export type StoredTranscript = Transcript & { id: number; author: string; createdAt: Date };

type Owner = { findingId: number } | { runId: number };

const TRANSCRIPTS_SHOWN = 5;

export function targetOfFinding({ shown }: FindingDetail): DebugTarget | { why: string } {
  const report = shown.sites[0]?.report;
  return report ? debugTargetOf(report, shown.snippets) : { why: "it has no report" };
}

/** The test to stop in, if its suite can be told to run only that. */
export function testOfFinding({ shown: { run, sites } }: FindingDetail): OneTest | undefined {
  const [name] = testsOf(sites);
  const { framework, choosers } = run.suite ?? {};
  return name !== undefined && framework && choosers ? { name, framework, choosers } : undefined;
}

export async function attachTranscript(owner: Owner, input: unknown, by: Principal): Promise<number> {
  const transcript = storable(validate(transcriptSchema, input));
  const data = { ...owner, ...transcript, author: by.name };
  return (await getDb().transcript.create({ data, select: { id: true } })).id;
}

/** The newest first. A finding's include those of the findings merged into it. */
export async function listTranscripts(owner: Owner): Promise<StoredTranscript[]> {
  const where = "runId" in owner ? owner : { OR: [owner, { finding: { mergedIntoId: owner.findingId } }] };
  const rows = await getDb().transcript.findMany({
    where,
    omit: { findingId: true, runId: true },
    orderBy: { id: "desc" },
    take: TRANSCRIPTS_SHOWN,
  });
  return rows as StoredTranscript[];
}
