import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Validator } from "@seriousme/openapi-schema-validator";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { importRules } from "@/core/suppressions/formats";
import { STORE_LINE, withDebugger } from "../../agent/support/debugger";
import { gpuNode, recording } from "../../agent/support/node";
import { ADMIN_TOKEN } from "../../support/board";
import { junitCases, sarifFaults } from "../../support/exports";
import { describeWith } from "../../support/needs";
import { openPull } from "../forge/support";
import { fault, flaw, list, newSlug, runOf, send, uploadOf } from "../uploads";
import { board, forges } from "./board";

const titles = async (slug: string, query: string) =>
  (await list(board, slug, query)).items.map(({ title }) => title.split(" ").at(-1));
const rulesOf = async (slug: string) => (await board.api("GET", `/projects/${slug}/suppressions`)).body.items;
const gating = async (upload) => (await send(board, upload)).findings.map(({ gates }) => gates);

async function fetchText(path: string) {
  const response = await fetch(`${board.url}/api/v1${path}`, { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } });
  expect(response.status).toBe(200);
  return response.text();
}

function nodeOf(slug: string) {
  const node = gpuNode();
  Object.assign(node.env, { RACEBOARD_URL: board.url, RACEBOARD_TOKEN: ADMIN_TOKEN, RACEBOARD_PROJECT: slug });
  return node;
}

describe("a rule on the board", () => {
  test("is previewed, stops findings old and new from gating, leaves them countable, and can be taken back", async () => {
    const slug = newSlug();
    const path = `/projects/${slug}/suppressions`;
    const pull = (...names: string[]) =>
      uploadOf(slug, [runOf(names.map((name) => fault(name)))], { pr: 1, branch: "x" });
    expect(await gating(pull("poolA", "solve"))).toEqual([true, true]);
    expect((await board.api("POST", `${path}/preview`, { function: "pool*" })).body.total).toBe(1);
    expect(await titles(slug, "suppressed=yes")).toEqual([]);

    const { body: rule } = await board.api("POST", path, { function: "pool*", reason: "Vendored" });
    expect(rule).toMatchObject({ state: "active", findings: 1, createdBy: "admin" });
    expect(await gating(pull("poolA", "solve", "poolB"))).toEqual([false, true, false]);
    expect(await titles(slug, "suppressed=yes&sort=id")).toEqual(["poolA", "poolB"]);
    expect(await titles(slug, `rule=${rule.id}&sort=id`)).toEqual(["poolA", "poolB"]);
    expect(await titles(slug, "suppressed=no")).toEqual(["solve"]);
    expect((await list(board, slug)).total).toBe(3);

    const changed = await board.api("PATCH", `${path}/${rule.id}`, { expires: "2999-01-01" });
    expect(changed.body).toMatchObject({ reason: "Vendored", expires: "2999-01-01" });
    expect((await board.api("DELETE", `/projects/${slug}x/suppressions/${rule.id}`)).status).toBe(404);
    await board.api("DELETE", `${path}/${rule.id}`);
    expect(await gating(pull("poolA"))).toEqual([true]);
    expect(await titles(slug, "suppressed=yes")).toEqual([]);
  });

  test("that has expired suppresses nothing until it is renewed, and one that matches nothing is unused", async () => {
    const slug = newSlug();
    const upload = () => uploadOf(slug, [runOf([fault("solve")])], { pr: 1 });
    await send(board, upload());
    const text =
      "version: 1\nrules:\n- { function: solve, reason: r, expires: 2020-01-01 }\n- { kind: leak, reason: r }";
    await board.api("POST", `/projects/${slug}/suppressions/import`, { text });
    const rules = await rulesOf(slug);
    expect(rules.map(({ state }) => state)).toEqual(["expired", "unused"]);
    expect([await gating(upload()), await titles(slug, "suppressed=yes")]).toEqual([[true], []]);
    await board.api("PATCH", `/projects/${slug}/suppressions/${rules[0].id}`, { expires: null });
    expect(await titles(slug, "suppressed=yes")).toEqual(["solve"]);
  });

  test("is refused, with the cause, if it is bad or there already", async () => {
    const slug = newSlug();
    await board.api("POST", "/projects", { slug });
    const post = async (body: object, more = "") =>
      (await board.api("POST", `/projects/${slug}/suppressions${more}`, body)).body.error?.message;
    expect(await post({ function: "a" })).toMatch(/^reason: /);
    expect(await post({ function: "*", reason: "r" })).toMatch(/suppress everything/);
    expect(await post({ function: "a", reason: "r", expires: "2020-01-01" })).toMatch(/has passed/);
    expect(await post({ text: "race:a\nnonsense" }, "/import")).toMatch(/^line 2: /);
    expect(await rulesOf(slug)).toEqual([]);
    expect(await post({ function: "a", reason: "r" })).toBeUndefined();
    expect(await post({ function: "a", reason: "again" })).toMatch(/has this rule already/);
  });

  test("follows a split, and does not hide a finding that is merged into its own", async () => {
    const slug = newSlug();
    const runs = [runOf([fault("pool"), fault("solve")]), runOf([fault("pool")], { target: "other" })];
    const [pool, solve] = (await send(board, uploadOf(slug, runs))).findings;
    await board.api("POST", `/projects/${slug}/suppressions`, { function: "pool", reason: "r" });
    await board.api("POST", `/projects/${slug}/findings/${pool.id}/split`, { by: "target", value: "other" });
    expect(await titles(slug, "suppressed=yes")).toEqual(["pool", "pool"]);
    await board.api("POST", `/projects/${slug}/findings/${pool.id}/merge`, { findings: [{ id: solve.id }] });
    expect(await titles(slug, "suppressed=no")).toEqual(["pool"]);
  });

  test("comes and goes through the command, in compute-sanitizer's format", async () => {
    const slug = newSlug();
    const node = nodeOf(slug);
    const log = recording("initcheck-copy.log");
    expect((await node.raceboard(["import", "--pr", "1", log])).exitCode).toBe(1);
    await node.raceboard(["suppressions", "import", "--board", recording("initcheck-copy.xml")]);
    const again = await node.raceboard(["import", "--pr", "1", log]);
    expect([again.exitCode, again.stdout]).toEqual([0, expect.stringContaining("[suppressed]")]);
    const { stdout } = await node.raceboard(["suppressions", "export", "--board", "--format", "compute-sanitizer"]);
    expect(importRules(stdout).rules).toEqual(importRules(readFileSync(recording("initcheck-copy.xml"), "utf8")).rules);
  });
});

test("a rule in the repository holds for its own upload, and in lists once the default branch has it", async () => {
  const slug = newSlug();
  const suppressions = [{ function: "pool*", reason: "Vendored" }];
  const upload = (names: string[], more: object) => uploadOf(slug, [runOf(names.map((name) => fault(name)))], more);
  await send(board, upload(["poolA"], { suppressions: [] }));
  expect(await gating(upload(["poolA", "poolB"], { pr: 1, suppressions }))).toEqual([false, false]);
  expect([await titles(slug, "suppressed=yes"), await rulesOf(slug)]).toEqual([["poolB"], []]);
  expect(await gating(upload(["poolB"], { pr: 2, suppressions: [] }))).toEqual([true]);

  await send(board, upload(["poolA"], { commit: "c2", suppressions }));
  expect(await gating(upload(["poolB"], { pr: 3, suppressions: undefined }))).toEqual([false]);
  const [rule] = await rulesOf(slug);
  expect([await titles(slug, "suppressed=yes&sort=id"), rule.source]).toEqual([["poolA", "poolB"], "file"]);
  expect((await board.api("DELETE", `/projects/${slug}/suppressions/${rule.id}`)).status).toBe(409);
  await send(board, upload(["poolA"], { commit: "c3", suppressions: [] }));
  expect([await titles(slug, "suppressed=no"), await rulesOf(slug)]).toEqual([["poolA"], []]);
});

test("a pull request's comment and status follow its own file's rules, and the board's as they change", async () => {
  const pr = await openPull(() => board, forges.github);
  await pr.push([runOf([flaw("pool"), flaw("solve")])], { suppressions: [{ function: "pool", reason: "r" }] });
  expect((await pr.comment()).body).toContain("1 new finding, 1 dismissed");
  const { body: rule } = await board.api("POST", `/projects/${pr.slug}/suppressions`, {
    function: "solve",
    reason: "r",
  });
  expect([(await pr.comment()).body, pr.status().state]).toEqual([expect.stringContaining("(suppressed)"), "success"]);
  await board.api("DELETE", `/projects/${pr.slug}/suppressions/${rule.id}`);
  expect([(await pr.comment()).body, pr.status().state]).toEqual([expect.stringContaining("1 new finding"), "failure"]);
});

test("an export holds all of a filtered list, beyond one batch, and tells of the incomplete run", async () => {
  const slug = newSlug();
  const sites = Array.from({ length: 620 }, (_, i) => flaw(`kernel${i}`));
  const crashed = runOf([], { target: "mesh", reasons: [{ code: "crashed", message: "It crashed." }] });
  await send(board, uploadOf(slug, [runOf(sites), crashed]));
  await board.api("POST", `/projects/${slug}/suppressions`, { function: "kernel1?", reason: "Vendored" });
  const exported = (query: string) => fetchText(`/projects/${slug}/export?${query}`);

  const sarif = JSON.parse(await exported("format=sarif&sort=-count"));
  expect(sarifFaults(sarif)).toEqual([]);
  expect(new Set(sarif.runs[0].results.map(({ hostedViewerUri }) => hostedViewerUri)).size).toBe(620);
  expect(
    sarif.runs[0].results.filter(({ suppressions }) => suppressions[0]?.justification === "Vendored"),
  ).toHaveLength(10);
  expect(junitCases(await exported("format=junit&q=kernel61")).map(({ result }) => result)).toEqual([
    "error",
    "passed",
    ...Array(11).fill("failure"),
  ]);

  const node = nodeOf(slug);
  const csv = await node.raceboard(["export", "--format", "csv", "--filter", "suppressed=no"]);
  expect(csv.stdout.split("\n")).toHaveLength(1 + 610);
  const misspelt = await node.raceboard(["export", "--format", "csv", "--filter", "stauts=open"]);
  expect([misspelt.exitCode, misspelt.stderr]).toEqual([2, expect.stringContaining('"stauts" is not one of')]);
  const report = await node.raceboard([
    "export",
    "--format",
    "markdown",
    "--finding",
    sarif.runs[0].results[0].hostedViewerUri,
  ]);
  expect(report.stdout).toMatch(/^# Uninitialized global read in kernel\d+\n/);
});

describe("the OpenAPI document", () => {
  const readDocument = async () => (await board.api("GET", "/openapi.json")).body;

  test("is valid, and has every route of the API and no other: add yours to openapi/operations.ts", async () => {
    const document = await readDocument();
    const folder = join(import.meta.dirname, "../../../app/api/v1");
    const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) =>
      file.endsWith("route.ts"),
    );
    const routes = files.flatMap((file) => {
      const methods = readFileSync(join(folder, file), "utf8").match(
        /(?<=export (?:const|async function) | as )[A-Z]+\b/g,
      );
      return methods.map((method) => `${method.toLowerCase()} /${dirname(file).replace(/\[(\w+)\]/g, "{$1}")}`);
    });
    const told = Object.entries(document.paths).flatMap(([path, item]) =>
      Object.keys(item).map((method) => `${method} ${path}`),
    );
    expect(told.sort()).toEqual(routes.sort());
    expect(await new Validator().validate(document)).toEqual({ valid: true });
  });

  test("tells what a route takes, and every field of a finding and a rule", async () => {
    const { paths } = await readDocument();
    const { post } = paths["/projects/{slug}/suppressions"];
    const itemOf = (list: string) => {
      const { schema } = paths[`/projects/{slug}/${list}`].get.responses[200].content["application/json"];
      // Zod compiles a document's patterns without the Unicode flag, so it cannot read those of rules.
      const item = JSON.stringify(schema.properties.items.items, (key, value) =>
        key === "pattern" && value.includes("\\p{") ? undefined : value,
      );
      return z.fromJSONSchema({ ...JSON.parse(item), additionalProperties: false });
    };
    expect(post.requestBody.content["application/json"].schema.required).toEqual(["reason"]);
    const slug = newSlug();
    await send(
      board,
      uploadOf(slug, [runOf([fault("solve")])], { suppressions: [{ function: "solve", reason: "r" }] }),
    );
    expect(itemOf("findings").safeParse((await list(board, slug)).items[0]).error).toBeUndefined();
    expect(itemOf("suppressions").safeParse((await rulesOf(slug))[0]).error).toBeUndefined();
  });
});

describeWith(["g++", "gdb"], "raceboard debug FINDING", () => {
  test("stops in the finding's thread and attaches the transcript; a host finding has no script", async () => {
    const slug = newSlug();
    const frames = [{ function: "kernel(int)", file: "/another/checkout/src/kernel.cpp", line: STORE_LINE }];
    const device = fault("kernel", 1, 1, {
      accesses: [{ direction: "write", block: [1, 0, 0], thread: [3, 0, 0] }],
      stacks: [{ role: "device", label: "Device", frames }],
    });
    const host = fault("main", 1, 1, { kind: "leak", stacks: [{ role: "host", label: "Host", frames }] });
    const [finding, leak] = (await send(board, uploadOf(slug, [runOf([device, host])]))).findings;

    const node = withDebugger(nodeOf(slug));
    const { exitCode, stderr } = await node.raceboard(["debug", finding.id, "--", "./app"]);
    expect([exitCode, stderr]).toEqual([0, expect.stringContaining(`attached: ${finding.url}`)]);
    const { body } = await board.api("GET", `/projects/${slug}/findings/${finding.id}/transcripts`);
    expect(body.items).toMatchObject([{ command: ["./app"], text: expect.stringContaining("cell = 11") }]);

    const refused = await node.raceboard(["debug", leak.url, "--", "./app"]);
    expect([refused.exitCode, refused.stderr]).toEqual([2, expect.stringContaining("not in device code")]);
  });
});
