// Embedded databases that are made once and copied: making one is most of a first start's time.
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import manifest from "@/package.json";

const BUILD = join(import.meta.dirname, "../../build");
const MIGRATIONS = join(import.meta.dirname, "../../prisma/migrations");

async function template(name: string, make: (folder: string) => Promise<void>) {
  const folder = join(BUILD, `${name}-pglite-${manifest.dependencies["@electric-sql/pglite"]}`);
  if (existsSync(folder)) return folder;
  mkdirSync(BUILD, { recursive: true });
  const draft = mkdtempSync(`${folder}-`);
  await make(draft);
  // Another test file may have got there first.
  if (existsSync(folder)) rmSync(draft, { recursive: true });
  else renameSync(draft, folder);
  return folder;
}

async function runIn(folder: string, statements: string[]) {
  const { PGlite } = await import("@electric-sql/pglite");
  const pglite = await PGlite.create(folder);
  for (const statement of statements) await pglite.exec(statement);
  await pglite.close();
}

/** With no tables. */
export const emptyDatabase = () => template("empty", (folder) => runIn(folder, []));

/** With today's tables, and no rows. */
export function migratedDatabase() {
  const names = readdirSync(MIGRATIONS).sort();
  const statements = [
    "CREATE TABLE migrations (name text PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())",
    ...names.map(
      (name) => `${readFileSync(join(MIGRATIONS, name), "utf8")}; INSERT INTO migrations VALUES ('${name}')`,
    ),
  ];
  return template(createHash("sha256").update(statements.join()).digest("hex").slice(0, 16), async (folder) => {
    cpSync(await emptyDatabase(), folder, { recursive: true });
    await runIn(folder, statements);
  });
}
