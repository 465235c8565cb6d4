import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { afterAll, beforeAll, expect, test } from "vitest";
import { doctorOf, FAULTY, fleetNode } from "../agent/support/fleet";
import { newCommit, openPull } from "../app/forge/support";
import { list, newSlug, runOf, send, uploadOf } from "../app/uploads";
import { ADMIN_TOKEN } from "../support/board";
import { accessibilityFaults, rowTitles, sidewaysOverflow, visit, withBoardInBrowser } from "../support/browser";
import { startForges } from "../support/forges";
import { describeWith } from "../support/needs";

describeWith(["Chromium"], "a fleet and its board", () => {
  const env: Record<string, string> = {};
  let forges: Awaited<ReturnType<typeof startForges>>;
  beforeAll(async () => void Object.assign(env, (forges = await startForges()).env));
  afterAll(() => forges.stop());
  const session = withBoardInBrowser({ env });

  function agentOf(project: string) {
    const node = fleetNode();
    Object.assign(node.env, {
      RACEBOARD_URL: session.board.url,
      RACEBOARD_TOKEN: ADMIN_TOKEN,
      RACEBOARD_PROJECT: project,
    });
    return node;
  }

  test("the board lists each node once, as its newest run found it, whichever pod or agent reported", async () => {
    const { board, page } = session;
    const slug = newSlug();
    const node = agentOf(slug);
    await node.list(["true"], [], { KUBERNETES_SERVICE_HOST: "127.0.0.1", RACEBOARD_NODE: "gpu-a17" });
    const older = { machine: { host: "pod-x7k2", driver: "535.1" }, startedAt: "2020-01-01T00:00:00Z" };
    const other = { name: "<b>old</b>", gpus: ["NVIDIA A100"], agent: "0.0.1" };
    await send(board, uploadOf(slug, [runOf([])], { node: other }));
    await send(board, uploadOf(slug, [runOf([], { machine: { host: "of no node" } })]));
    await send(board, uploadOf(slug, [runOf([], older)], { node: { name: "gpu-a17", gpus: [], agent: "0.0.1" } }));
    await send(board, uploadOf(slug, [runOf([], { source: "import" })], { node: { ...other, name: "laptop" } }));

    expect((await board.api("GET", `/projects/${slug}/nodes`)).body).toMatchObject({
      total: 2,
      items: [
        { name: "gpu-a17", gpus: ["NVIDIA H100", "NVIDIA H100"], driver: "580.65", sanitizer: "2025.3.1.0" },
        other,
      ],
    });
    await visit(page, `/p/${slug}/nodes`);
    expect(await rowTitles(page, "Nodes")).toEqual(["gpu-a17", "<b>old</b>"]);
    expect(await page.getByRole("row").nth(1).innerText()).toContain("2 × NVIDIA H100");
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.setViewportSize({ width: 390, height: 800 });
    expect(await sidewaysOverflow(page)).toBe(0);
    await page.getByRole("link", { name: "gpu-a17" }).click();
    await page.getByText("GPU-000").waitFor();
  });

  test("a pull request waits for every shard of a list, the empty one too", async () => {
    const pr = await openPull(() => session.board, forges.github);
    const where = ["--pr", String(pr.pull.number), "--commit", pr.pull.head];
    await agentOf(pr.slug).list(["true"], [...where, "--shard", "1/2"]);
    expect((await pr.comment()).body).toContain("1 shard missing");
    expect((await agentOf(pr.slug).list(["true"], [...where, "--shard", "2/2"])).exitCode).toBe(0);
    expect((await pr.comment()).body).toMatch(/No new findings[^]*Checked 1 target /);
    expect(pr.status().state).toBe("success");
  });

  test("a target that has moved to another shard fixes its finding there", async () => {
    const slug = newSlug();
    const node = agentOf(slug);
    await node.list([`b: ${FAULTY} true`], ["--shard", "1/2", "--branch", "main", "--commit", newCommit()]);
    expect((await list(session.board, slug)).items).toMatchObject([{ status: "open" }]);
    await node.list(["a: true", "b: true"], ["--shard", "2/2", "--branch", "main", "--commit", newCommit()]);
    expect((await list(session.board, slug)).items).toMatchObject([{ status: "fixed" }]);
  });

  test("the doctor tells a good token from a bad one, and stores nothing", async () => {
    const slug = newSlug();
    const good = await doctorOf(agentOf(slug));
    expect(good).toMatchObject({ exitCode: 0, checks: { token: { status: "ok" }, clock: { status: "ok" } } });
    expect(await doctorOf(agentOf(slug), [], { RACEBOARD_TOKEN: "wrong" })).toMatchObject({
      exitCode: 3,
      failed: ["token"],
    });
    expect((await session.board.api("GET", `/projects/${slug}/nodes`)).status).toBe(404);
  });
});

test("the nodes of runs that an earlier release stored are listed after the upgrade", async () => {
  const folder = join(import.meta.dirname, "../../prisma/migrations");
  const migrations = readdirSync(folder)
    .sort()
    .map((name) => readFileSync(join(folder, name), "utf8"));
  const db = await PGlite.create();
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
