import { Prisma } from "@/app/_server/platform/db";

/**
 * A subquery of the distinct values of a column, in order, as `name`. It hops through the column's index from one to
 * the next, where DISTINCT would read every run.
 */
export function distinctOfRuns(column: "target" | "branch", where: Prisma.Sql): Prisma.Sql {
  const name = Prisma.raw(column);
  return Prisma.sql`(
    WITH RECURSIVE hop(name) AS (
      (SELECT ${name} FROM runs WHERE ${where} ORDER BY ${name} LIMIT 1)
      UNION ALL SELECT (SELECT ${name} FROM runs WHERE ${where} AND ${name} > hop.name ORDER BY ${name} LIMIT 1)
      FROM hop WHERE hop.name IS NOT NULL)
    SELECT name FROM hop WHERE name IS NOT NULL)`;
}
