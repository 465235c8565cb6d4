import type { Run } from "@/core/schema/upload";
import { getDb, type Transaction } from "@/app/_server/platform/db";

export type ProgramOutput = NonNullable<Run["output"]>;

export async function storeOutputs(tx: Transaction, runs: { id: number; run: Pick<Run, "output"> }[]): Promise<void> {
  const data = runs.flatMap(({ id, run }) => (run.output ? { runId: id, ...run.output } : []));
  if (data.length > 0) await tx.runOutput.createMany({ data });
}

export function findOutput(runId: number): Promise<(ProgramOutput & { droppedAt: Date | null }) | null> {
  return getDb().runOutput.findUnique({ where: { runId } });
}
