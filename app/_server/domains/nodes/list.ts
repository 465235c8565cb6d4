import { z } from "zod";
import { getDb, type Project } from "@/app/_server/platform/db";
import { runPath } from "@/app/_server/platform/http/urls";
import type { Slice } from "../runs";

export const nodeItemSchema = z.object({
  name: z.string(),
  gpus: z.array(z.string()),
  driver: z.string().nullable(),
  toolkit: z.string().nullable(),
  sanitizer: z.string().nullable(),
  agent: z.string().nullable(),
  lastContactAt: z.iso.datetime(),
  /** Of its newest run. */
  url: z.string(),
});

export type NodeItem = z.infer<typeof nodeItemSchema>;

/** The nodes last heard from come first. URLs are paths. */
export async function listNodes(project: Project, slice: Slice): Promise<{ items: NodeItem[]; total: number }> {
  const where = { projectId: project.id };
  const [nodes, total] = await Promise.all([
    getDb().node.findMany({ where, orderBy: [{ lastContactAt: "desc" }, { name: "asc" }], ...slice }),
    getDb().node.count({ where }),
  ]);
  const items = nodes.map(({ name, gpus, driver, toolkit, sanitizer, agent, lastContactAt, lastRunId }) => ({
    ...{ name, gpus, driver, toolkit, sanitizer, agent },
    lastContactAt: lastContactAt.toISOString(),
    url: runPath(project.slug, lastRunId),
  }));
  return { items, total };
}
