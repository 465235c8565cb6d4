import { z } from "zod";
import { getDb, type Project } from "@/app/_server/platform/db";
import { storable, storableText } from "@/app/_server/platform/db/storable";
import { Refusal, validate } from "@/app/_server/platform/http/refusal";

const savedFilterSchema = z.object({
  name: z.string().trim().min(1, "give the filter a name").max(60),
  query: z.string().max(10_000),
});

export type SavedFilter = z.infer<typeof savedFilterSchema>;

export function listSavedFilters({ id: projectId }: Project): Promise<SavedFilter[]> {
  const select = { name: true, query: true };
  return getDb().savedFilter.findMany({ where: { projectId }, select, orderBy: { name: "asc" } });
}

/** Filters are shared, so a name that is taken is refused rather than given a new meaning. */
export async function saveFilter({ id: projectId }: Project, input: SavedFilter): Promise<void> {
  const filter = storable(validate(savedFilterSchema, input));
  const { count } = await getDb().savedFilter.createMany({ data: { projectId, ...filter }, skipDuplicates: true });
  if (count === 0) throw new Refusal("conflict", `a filter named "${filter.name}" exists already`);
}

export async function deleteFilter({ id: projectId }: Project, name: string): Promise<void> {
  await getDb().savedFilter.deleteMany({ where: { projectId, name: storableText(name) } });
}
