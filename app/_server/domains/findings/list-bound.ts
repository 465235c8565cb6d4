// A search costs its words times the findings that have them all, so the two may not both be large.
import { getDb, Prisma, type Project } from "@/app/_server/platform/db";
import { Refusal } from "@/app/_server/platform/http/refusal";
import { conditionOf, type Query, textsOf } from "./list-filter";

const MOST_WORDS = 15;
const LEADING_WORDS = 10;
const MOST_CANDIDATES = 1000;

export class TooBroad extends Refusal {
  constructor() {
    super("invalid", `Too many findings have the longest of these words. Search for ${MOST_WORDS} words or fewer.`);
  }
}

/** `conditionOf`. A longer search, such as a pasted signature, is made among the findings that its longest words leave. */
export async function boundedCondition(project: Project, query: Query): Promise<Prisma.Sql> {
  const words = textsOf(query.q);
  if (words.length <= MOST_WORDS) return conditionOf(project, query);
  const leading = conditionOf(project, { ...query, q: words.slice(0, LEADING_WORDS).join(" ") });
  const rows = await getDb().$queryRaw<{ id: number }[]>`
    SELECT f.id FROM findings f WHERE ${leading} LIMIT ${MOST_CANDIDATES + 1}`;
  if (rows.length > MOST_CANDIDATES) throw new TooBroad();
  // CASE keeps the planner from comparing the words of any other finding.
  const among = Prisma.sql`f.id = ANY(${rows.map(({ id }) => id)}::int[])`;
  return Prisma.sql`${among} AND CASE WHEN ${among} THEN ${conditionOf(project, query)} ELSE false END`;
}
