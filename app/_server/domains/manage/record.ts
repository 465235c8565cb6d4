// The record of what people did to a project as a whole.
import { z } from "zod";
import { requiredChecksSchema } from "@/core/evidence/commit";
import { getDb, type Project, type Transaction } from "@/app/_server/platform/db";
import { tell } from "../news";
import type { Principal } from "../auth/principal";
import type { Slice } from "../runs";
import { uploadSummarySchema } from "./upload-summary";

export const retirableSchema = z.object({ kind: z.enum(["target", "gpu"]), name: z.string().min(1).max(500) });

const changeSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("upload-removed"), upload: uploadSummarySchema }),
  z.object({
    type: z.enum(["slug", "defaultBranch", "repository", "webhookHost"]),
    from: z.string().nullable(),
    to: z.string().nullable(),
  }),
  z.object({ type: z.literal("required-checks"), added: requiredChecksSchema, dropped: requiredChecksSchema }),
  z.object({ type: z.literal("name-released"), name: z.string() }),
  retirableSchema.extend({ type: z.enum(["retired", "brought-back"]) }),
  z.object({ type: z.literal("deleted"), slug: z.string(), runs: z.int(), findings: z.int() }),
]);

export const changeItemSchema = z.object({ id: z.string(), actor: z.string(), at: z.date(), change: changeSchema });

export type Change = z.output<typeof changeSchema>;
export type ChangeItem = z.output<typeof changeItemSchema>;

/** Each of these may change what a pull request's comment says, so those are brought up to date. */
export async function recordChange(tx: Transaction, project: Project, by: Principal, change: Change): Promise<void> {
  await tx.projectChange.create({ data: { projectId: project.id, actor: by.name, change }, select: { id: true } });
  await tell(tx, "gatesChanged", project.id);
}

/** Newest first. With no project: the deletions of projects. */
export async function listChanges(
  project: Project | null,
  slice: Slice,
): Promise<{ items: ChangeItem[]; total: number }> {
  const where = { projectId: project?.id ?? null };
  const [rows, total] = await Promise.all([
    getDb().projectChange.findMany({ where, orderBy: { id: "desc" }, ...slice }),
    getDb().projectChange.count({ where }),
  ]);
  const items = rows.map(({ id, actor, at, change }) => ({ id: String(id), actor, at, change: change as Change }));
  return { items, total };
}
