import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { expect, onTestFinished, test } from "vitest";
import { emptyDatabase } from "@/test/support/templates";

test("the nodes of runs that an earlier release stored are listed after the upgrade", async () => {
  const folder = join(import.meta.dirname, "../../../prisma/migrations");
  const migrations = readdirSync(folder)
    .sort()
    .map((name) => readFileSync(join(folder, name), "utf8"));
  const data = mkdtempSync(join(tmpdir(), "raceboard-nodes-"));
  onTestFinished(() => rmSync(data, { recursive: true }));
  cpSync(await emptyDatabase(), data, { recursive: true });
  const db = await PGlite.create(data);
  await db.exec(migrations.slice(0, 4).join("\n"));
  await db.exec(`
    INSERT INTO projects (slug, default_branch) VALUES ('p', 'main');
    INSERT INTO uploads (project_id, key, digest, receipt) VALUES (1, gen_random_uuid(), '', '{}');
    INSERT INTO runs (project_id, upload_id, target, outcome, complete, filtered, reasons, report_count, finding_count,
                      on_default_branch, dirty, counters, settings, source, started_at, host, gpu, driver, tool_version)
    SELECT 1, 1, 't', 'clean', true, false, '[]', 0, 0, true, false, '{}', '{}', * FROM (VALUES
      ('run', '2026-02-01'::timestamptz, 'a', 'H100', '580', NULL), ('run', '2026-01-01', 'a', 'H100', '570', '2025.3'),
      ('run', '2026-01-01', 'b', NULL, NULL, NULL), ('import', '2026-01-01', 'c', NULL, NULL, NULL)) AS given`);
  await db.exec(migrations[4]);
  const { rows } = await db.query("SELECT name, gpus, driver, sanitizer, last_run_id FROM nodes ORDER BY name");
  await db.close();
  expect(rows).toEqual([
    { name: "a", gpus: ["H100"], driver: "580", sanitizer: "2025.3", last_run_id: 1 },
    { name: "b", gpus: [], driver: null, sanitizer: null, last_run_id: 3 },
  ]);
});
