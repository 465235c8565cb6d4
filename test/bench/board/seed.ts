// A project with a long history, written by SQL. Each of its commits ran every target; every fifth is a pull request's.
import type { Pool } from "pg";
import { FINGERPRINT_VERSION } from "@/core/identity/fingerprint";
import { KIND_NAMES } from "@/core/schema/kinds";
import { fault } from "../../app/uploads";

export const SLUG = "solver";
/** The one finding that every run of a soak test saw. */
export const HOT = { id: 1, sightings: 3000 };

export const FINDINGS = 100_000;
const [COMMITS, TARGETS] = [250, 160];

/** A number from 0 to 1 that depends only on the finding and the salt. */
const chance = (salt: number) => `((hashint4(hashint4(n) # ${salt}) & 1048575) / 1048576::float8)`;
/** Skewed towards the first of the choices, the more so the higher the power. */
const pick = (salt: number, choices: string[], power = 1) =>
  `(ARRAY['${choices.join("', '")}'])[1 + floor(${choices.length} * ${chance(salt)} ^ ${power})::int]`;
const toolOf = (target: string) => `(ARRAY['memcheck', 'racecheck', 'initcheck', 'cusan'])[1 + ${target} % 4]`;

const AREAS = ["stencil", "reduce", "scan", "halo", "gemm", "sort", "fft", "sparse", "mesh", "particle", "grid", "io"];

function runsOf() {
  const at = `now() - interval '1 hour' - (${COMMITS} - slot) * interval '90 days' / ${COMMITS}`;
  return `
    INSERT INTO projects (id, slug, default_branch) VALUES (1, '${SLUG}', 'main');
    CREATE TEMP TABLE slots AS SELECT slot, slot % 5 <> 2 AS main, md5(slot::text) AS commit, ${at} AS at
      FROM generate_series(0, ${COMMITS - 1}) slot;
    INSERT INTO uploads (id, project_id, key, digest, receipt) SELECT slot + 1, 1, commit::uuid, commit, '{}' FROM slots;
    INSERT INTO revisions (id, project_id, commit, at, dated) SELECT slot + 1, 1, commit, at, true FROM slots WHERE main;
    INSERT INTO runs (id, project_id, upload_id, target, tool, source, outcome, complete, filtered, reasons, notes,
      report_count, finding_count, branch, on_default_branch, pr, commit, committed_at, dirty, revision_id, started_at,
      duration_ms, command, reproduce, host, gpu, toolkit, counters, settings)
    SELECT id, 1, slot + 1, target, ${toolOf("t")}, 'run', 'findings', true, false, '[]', '{}', 75, 25,
      CASE WHEN main THEN 'main' ELSE 'feature-' || slot END, main, CASE WHEN NOT main THEN slot END, commit, at, false,
      CASE WHEN main THEN slot + 1 END, at + id % 600 * interval '1 second', 4200, ARRAY['./' || target],
      ARRAY['compute-sanitizer', './' || target], 'gpu-' || id % 50, (ARRAY['NVIDIA H100', 'NVIDIA A100'])[1 + t % 2],
      '13.0', '{}', '{}'
    FROM slots JOIN (
      SELECT n + 1 AS id, n / ${TARGETS} AS slot, n % ${TARGETS} AS t, 'test-' || n % ${TARGETS} AS target
      FROM generate_series(0, ${COMMITS * TARGETS - 1}) n
      UNION ALL SELECT ${COMMITS * TARGETS} + n + 1, n * ${COMMITS} / ${HOT.sightings}, 0, 'soak'
      FROM generate_series(0, ${HOT.sightings - 1}) n) r USING (slot) ORDER BY id`;
}

/** A bug lives for 1 to 75 commits, 10 on average. Three in ten are still there. */
function bugsOf() {
  return `
    CREATE TEMP TABLE bugs AS SELECT *, area || '_kernel_' || n / 3 AS symbol, 'src/' || area || '/part' || n % 499 || '.cu' AS file,
      CASE n WHEN ${HOT.id} THEN ${COMMITS * TARGETS + 1} ELSE born * ${TARGETS} + t + 1 END AS first_run,
      CASE n WHEN ${HOT.id} THEN 1 ELSE ${TARGETS} END AS step
    FROM (
      SELECT *, CASE WHEN open THEN ${COMMITS} - life ELSE floor((${COMMITS - 2} - life) * ${chance(1)})::int END AS born
      FROM (
        SELECT n, n = ${HOT.id} OR ${chance(2)} < 0.3 AS open, floor(${TARGETS} * ${chance(3)} ^ 2)::int AS t,
          CASE n WHEN ${HOT.id} THEN ${HOT.sightings} ELSE ceil(exp(4.3 * ${chance(4)} ^ 2))::int END AS life,
          ${pick(5, AREAS, 3)} AS area, ${pick(6, KIND_NAMES.slice(3, 12), 3)} AS kind, 10 + n * 7 % 997 AS line,
          ceil(exp(9 * ${chance(7)} ^ 3)) AS reports
        FROM generate_series(1, ${FINDINGS}) n) drawn) placed;
    CREATE INDEX ON bugs (n)`;
}

const inMs = (time: string) => `round(extract(epoch FROM ${time}) * 1000)`;
const markOf = (run: string) => `json_build_object(
  'revision', json_build_object('id', ${run}.upload_id, 'at', ${inMs(`${run}.committed_at`)}),
  'runId', ${run}.id, 'startedAt', ${inMs(`${run}.started_at`)})`;

function findingsOf(among: string) {
  const site = JSON.stringify([fault("SYMBOL", 4242)]).replaceAll("src/solver.cu", "FILE");
  const anchor = JSON.stringify({ ends: [[{ file: "FILE", line: 4242 }]], landmarks: [] });
  const filled = (json: string) =>
    `replace(replace(replace('${json}', 'SYMBOL', symbol), 'FILE', file), '4242', line::text)::json`;
  return `
    INSERT INTO findings (id, project_id, fingerprint, trace, fingerprint_version, status, fixed_at, review, assignee,
      on_default_branch, shown_run_id, last_run_id, kind, title, file, line, symbol, search, tools, targets, count,
      run_count, first_seen_at, last_seen_at, opened_at, closed_at, turns, spans)
    SELECT n, 1, md5(n::text), md5(symbol || n), ${FINGERPRINT_VERSION}, CASE WHEN open OR NOT main THEN 'open' ELSE 'fixed' END,
      CASE WHEN main AND NOT open THEN e.committed_at END,
      ${pick(8, ["unreviewed", "confirmed", "false-positive", "intended", "upstream"], 6)},
      CASE WHEN n % 20 = 0 THEN 'team-' || n % 7 END, main, z.id, z.id, kind, title, file, line, symbol,
      lower(concat_ws(E'\\n', title, file || ':' || line, symbol, '/builds/solver/' || file, 'launch_' || area || '_' || n % 211,
        'solver::grid::step', '/builds/solver/src/grid.cu', 'main', '/builds/solver/src/main.cu')),
      ARRAY[z.tool], ARRAY[z.target], reports * life, life, a.started_at, z.started_at,
      CASE WHEN main THEN a.started_at END, CASE WHEN main AND NOT open THEN e.started_at END,
      CASE WHEN main AND open THEN ARRAY[a.started_at] WHEN main THEN ARRAY[a.started_at, e.started_at] END,
      CASE WHEN main AND open THEN json_build_array(json_build_object('from', ${markOf("a")}))
        WHEN main THEN json_build_array(json_build_object('from', ${markOf("a")},
          'end', json_build_object('gone', ${markOf("e")}, 'fixed', ${markOf("e")}))) END
    FROM bugs JOIN runs a ON a.id = first_run JOIN runs z ON z.id = first_run + (life - 1) * step
      LEFT JOIN runs e ON e.id = z.id + step,
      LATERAL (SELECT life > 1 OR a.on_default_branch AS main, initcap(kind) || ' write of 4 bytes in ' || symbol AS title) f
    WHERE ${among};
    WITH told AS MATERIALIZED (SELECT *, ${filled(anchor)} AS anchor, ${filled(site)} AS sites FROM bugs WHERE ${among})
    INSERT INTO sightings (finding_id, run_id, count, is_new, anchor, sites, snippets)
    SELECT n, first_run + age * step, reports, age = 0, anchor, sites, '[]' FROM told, generate_series(0, life - 1) age;
    INSERT INTO sites (finding_id, build, run_id, key, pc, kind, token, count)
    SELECT n, md5(age::text), first_run + age * step, md5(n::text), '0xc0', 16, '0x1e3779b97f4a7c15', reports
    FROM bugs, generate_series(0, life - 1) age WHERE ${among}`;
}

const RULE = JSON.stringify({ function: "halo_kernel_*", reason: "The halo is read before it is written" });

const THE_REST = `
  INSERT INTO finding_events (project_id, finding_id, type, at, run_id)
  SELECT 1, n, 'new', first_seen_at, first_run FROM bugs JOIN findings ON id = n
  UNION ALL SELECT 1, n, 'fixed', fixed_at, first_run + life * step FROM bugs JOIN findings ON id = n WHERE status = 'fixed'
  ORDER BY 4;
  INSERT INTO suppression_rules (id, project_id, source, key, rule, listed) VALUES (1, 1, 'board', 'halo', '${RULE}', true);
  INSERT INTO suppressions (finding_id, run_id, rule_id)
  SELECT n, first_run + age * step, 1 FROM bugs, generate_series(0, life - 1) age WHERE area = 'halo';
  ${["projects", "uploads", "revisions", "runs", "findings", "suppression_rules"]
    .map((table) => `SELECT setval('${table}_id_seq', max(id)) FROM ${table}`)
    .join(";")};
  DROP TABLE slots, bugs`;

/** Fills an empty database, and returns how many sightings and runs it then holds. */
export async function seed(pool: Pool) {
  const client = await pool.connect();
  // Checking the foreign keys would take most of the time.
  await client.query("SET session_replication_role = replica; SET jit = off");
  await client.query(runsOf());
  await client.query(bugsOf());
  await client.query("ANALYZE runs, bugs");
  for (let start = 0; start < FINDINGS; start += 10_000) {
    await client.query(findingsOf(`n > ${start} AND n <= ${start + 10_000}`));
    await client.query("CHECKPOINT");
  }
  await client.query(THE_REST);
  for (const statement of ["RESET ALL", "VACUUM ANALYZE", "CHECKPOINT"]) await client.query(statement);
  const { rows } = await client.query(
    "SELECT (SELECT count(*) FROM sightings)::int AS sightings, (SELECT count(*) FROM runs)::int AS runs",
  );
  client.release();
  return rows[0] as { sightings: number; runs: number };
}
