import fc from "fast-check";
import { beforeEach, describe, expect, test } from "vitest";
import type { Run, Upload } from "@/core/schema/upload";
import { bearer, newAgentToken, newMember, newPersonalToken } from "@/test/support/people";
import { addressOf, flaw, list, newSlug, runOf, send, uploadOf } from "../uploads";
import { board } from "./board";

let slug: string;
beforeEach(() => void (slug = newSlug()));

const api = (method: string, path = "", body?: unknown) => board.api(method, `/projects/${slug}${path}`, body);
const findings = async (project = slug) => (await list(board, project, "sort=id")).items;
const statuses = async () => (await findings()).map(({ status }) => status);
const changes = async () => (await api("GET", "/changes")).body.items;
const remove = ({ id }: { id: string }) => api("DELETE", `/uploads/${id}`);
const timeOf = (minute: number) => new Date(Date.UTC(2025, 0, 1, 0, minute)).toISOString();

/** The nth commit, whose run saw a bug in each of these kernels. */
function at(n: number, kernels: string[], where: Partial<Upload> = {}, run: Partial<Run> = {}) {
  const sites = kernels.map((kernel) => flaw(kernel));
  const place = { commit: `c${n}`, committedAt: timeOf(n), ...where };
  return uploadOf(slug, [runOf(sites, { startedAt: timeOf(n), ...run })], place);
}
const push = (...args: Parameters<typeof at>) => send(board, at(...args));
const gatesInPull = async (kernel: string) => (await push(99, [kernel], { pr: 1, branch: "topic" })).findings[0].gates;

describe("removing an upload", () => {
  test("makes what it alone showed new again, and its resend stores nothing", async () => {
    await push(1, ["old"]);
    const wrong = at(2, ["old", "stray"]);
    await send(board, wrong);
    const summary = { runs: 1, commit: "c2", findings: { only: 1, shared: 1 } };
    expect((await api("GET", `/uploads/${wrong.id}`)).body).toMatchObject(summary);
    const before = (await api("GET", "/activity")).body;
    expect(await remove(wrong)).toMatchObject({ status: 200, body: summary });
    expect((await api("GET", "/activity")).body).not.toEqual(before);
    expect(await send(board, wrong)).toMatchObject({ duplicate: true, removed: true });
    expect(await findings()).toMatchObject([{ symbol: "old(int*)", count: 1, runCount: 1, lastSeenAt: timeOf(1) }]);
    expect(await gatesInPull("stray")).toBe(true);
    expect((await remove(wrong)).body.error.message).toContain("it has been removed");
    expect((await remove({ id: "no uuid" })).status).toBe(404);
    expect(await changes()).toMatchObject([{ actor: "admin", change: { type: "upload-removed", upload: summary } }]);
  });

  test("takes back the fix or the regression that it caused", async () => {
    const [{ id }] = (await push(1, ["bug"])).findings;
    const history = async () => (await api("GET", `/findings/${id}/history`)).body.items.map(({ type }) => type);
    const [clean, back] = [await push(2, []), await push(3, ["bug"])];
    expect(await statuses()).toEqual(["regressed"]);
    await remove(back);
    expect([await statuses(), await history()]).toEqual([["fixed"], ["fixed", "new"]]);
    await remove(clean);
    expect([await statuses(), await history()]).toEqual([["open"], ["new"]]);
  });

  test("leaves the project as one that never had it", async () => {
    const step = fc.record({
      commit: fc.integer({ min: 1, max: 5 }),
      kernels: fc.subarray(["a", "b", "c"]),
      target: fc.constantFrom("solver", "io"),
      host: fc.constantFrom("n1", "n2"),
      pr: fc.constantFrom(null, null, 7),
      wrong: fc.boolean(),
    });
    async function stateOf(project: string) {
      const items = (await list(board, project, "sort=title")).items.map((item) => ({ ...item, id: 0, url: "" }));
      const nodes = (await board.api("GET", `/projects/${project}/nodes`)).body.items;
      return { items, nodes: nodes.map(({ name, driver, gpus, agent }) => [name, driver, gpus, agent]).sort() };
    }
    for (const steps of fc.sample(fc.array(step, { minLength: 6, maxLength: 8 }), { seed: 12, numRuns: 5 })) {
      const twin = newSlug();
      slug = newSlug();
      for (const project of [slug, twin]) await board.api("POST", "/projects", { slug: project });
      const wrongs = [];
      for (const [index, { commit, kernels, target, host, pr, wrong }] of steps.entries()) {
        const sites = kernels.map((kernel) => flaw(kernel, 10 + commit, 1 + index));
        const run = { sites, target, startedAt: timeOf(10 + index), machine: { host, driver: `d${index}` } };
        const node = { name: `${host}.lab`, gpus: [`g${index}`], agent: `v${index}` };
        const upload = at(commit, [], pr ? { pr, branch: "topic", commit: `p${commit}`, node } : { node }, run);
        await send(board, upload);
        if (wrong) wrongs.push(upload);
        else await send(board, { ...upload, project: twin });
      }
      for (const upload of wrongs) expect((await remove(upload)).status).toBe(200);
      expect(await stateOf(slug)).toEqual(await stateOf(twin));
    }
  });

  test("keeps in its record what people decided of a finding that goes with it", async () => {
    const wrong = await push(1, ["stray", "untouched"]);
    const { id } = wrong.findings.find(({ title }) => title.includes("stray"))!;
    await api("PATCH", `/findings/${id}`, { review: "intended", reason: "A probe", assignee: "night shift" });
    const transcript = { target: { file: "a.cu", line: 1 }, command: ["./app"], text: "bt" };
    await api("POST", `/findings/${id}/transcripts`, transcript);
    await api("POST", `/runs/${wrong.runs[0].id}/transcripts`, transcript);
    await remove(wrong);
    const transcripts = [{ author: "admin", body: "bt" }];
    const work = [{ id, review: "intended", reason: "A probe", assignee: "night shift", heir: null, transcripts }];
    expect((await changes())[0].change.upload).toMatchObject({ work, transcripts });
    expect(await findings()).toEqual([]);
  });

  test("passes the review of merged findings on to those that are left", async () => {
    const wrong = await push(1, ["root"]);
    const [root] = wrong.findings;
    const members = (await push(1, ["a", "b"], {}, { target: "io" })).findings;
    await api("POST", `/findings/${root.id}/merge`, { findings: members.map(({ id }) => ({ id })) });
    await api("PATCH", `/findings/${root.id}`, { review: "confirmed", reason: "One bug" });
    const { actionId } = (await api("POST", `/findings/${members[1].id}/unmerge`)).body;
    expect((await remove(wrong)).body.work).toMatchObject([{ id: root.id, heir: members[0].id }]);
    expect(await findings()).toMatchObject([
      { id: members[0].id, review: "confirmed", reason: "One bug", count: 1, targets: ["io"] },
      { review: "unreviewed" },
    ]);
    expect((await api("POST", `/actions/${actionId}/undo`)).status).toBe(404);
  });

  test("lets a finding that was split off one that goes still be followed", async () => {
    const wrong = await push(1, ["bug"]);
    await push(1, ["bug"], {}, { target: "io" });
    const split = await api("POST", `/findings/${wrong.findings[0].id}/split`, { by: "target", value: "io" });
    await remove(wrong);
    expect((await push(2, ["bug"], {}, { target: "io" })).findings).toMatchObject([
      { id: split.body.id, isNew: false },
    ]);
  });

  test("brings back the suppression file that stood before it", async () => {
    const rule = (name: string) => ({ suppressions: [{ function: `${name}*`, reason: name }] });
    await push(1, [], rule("ours"));
    await remove(await push(2, [], rule("theirs")));
    const { findings: seen } = await push(3, ["ours", "theirs"], { pr: 1 });
    expect(seen.filter(({ suppressed }) => suppressed)).toMatchObject([{ title: expect.stringContaining("ours") }]);
  });
});

describe("a renamed project", () => {
  test("answers to its former name, for agents and members, until that is released", async () => {
    await push(1, ["bug"]);
    const agent = bearer((await newAgentToken(board, slug)).token);
    const admin = bearer(await newPersonalToken(board, (await newMember(board, slug, "admin")).session));
    const renamed = `${slug}-right`;
    expect((await board.api("PATCH", `/projects/${slug}`, { slug: renamed }, admin)).status).toBe(403);
    expect((await api("PATCH", "", { slug: renamed })).body).toMatchObject({ slug: renamed, formerNames: [slug] });

    const spooled = at(2, ["bug"]);
    const { body } = await board.api("PUT", addressOf(spooled), spooled, agent);
    expect(body.findings).toMatchObject([{ isNew: false, url: expect.stringContaining(`/p/${renamed}/`) }]);
    await push(3, ["bug"]);
    expect((await board.api("GET", `/projects/${slug}/findings`, undefined, admin)).body.items).toMatchObject([
      { runCount: 3 },
    ]);
    expect((await board.api("POST", "/projects", { slug })).body.error.message).toContain(`leads to "${renamed}"`);
    expect((await api("DELETE")).status).toBe(409);

    await api("DELETE", `/names/${slug}`);
    expect((await api("GET")).status).toBe(404);
    expect((await board.api("POST", "/projects", { slug })).status).toBe(201);
    expect((await api("PATCH", "", { slug: renamed })).status).toBe(409);
    const { items } = (await board.api("GET", `/projects/${renamed}/changes`)).body;
    expect(items).toMatchObject([{ change: { type: "name-released" } }, { change: { from: slug, to: renamed } }]);
  });

  test("can take its former name again", async () => {
    await push(1, []);
    await api("PATCH", "", { slug: `${slug}-2` });
    expect((await api("PATCH", "", { slug })).body).toMatchObject({ slug, formerNames: [`${slug}-2`] });
  });
});

test("a deleted project leaves its record, its name free and its tokens dead", async () => {
  const [a, b] = (await push(1, ["a", "b"])).findings;
  await api("POST", `/findings/${a.id}/merge`, { findings: [{ id: b.id }] });
  await remove(await push(2, []));
  const agent = bearer((await newAgentToken(board, slug)).token);
  const change = { type: "deleted", slug, runs: 1, findings: 2 };
  expect((await api("DELETE")).body).toEqual(change);
  expect((await board.api("GET", "/deleted-projects")).body.items[0]).toMatchObject({ actor: "admin", change });
  const late = at(3, ["a"]);
  expect((await board.api("PUT", addressOf(late), late, agent)).status).toBe(401);
  expect((await api("GET")).status).toBe(404);
  await board.api("POST", "/projects", { slug });
  expect([await findings(), await changes()]).toEqual([[], []]);
});

test("another default branch has its own runs judged, and not the former's", async () => {
  await board.api("POST", "/projects", { slug, defaultBranch: "develop" });
  await push(1, [], { branch: "main" }, { sites: [flaw("both", 20), flaw("mended")] });
  await push(2, [], { branch: "main" }, { sites: [flaw("both", 20)] });
  await push(3, [], { branch: "develop" }, { sites: [flaw("both", 22), flaw("theirs")] });
  const standing = async () =>
    (await list(board, slug, "sort=title")).items.map((it) => [
      it.symbol,
      it.status,
      it.onDefaultBranch,
      it.location.line,
    ]);
  const before = await standing();
  await api("PATCH", "", { defaultBranch: " main " });
  expect(await standing()).toEqual([
    ["both(int*)", "open", true, 20],
    ["mended(int*)", "fixed", true, 10],
    ["theirs(int*)", "open", false, 10],
  ]);
  expect([await gatesInPull("both"), await gatesInPull("theirs")]).toEqual([false, true]);
  await api("PATCH", "", { defaultBranch: "develop" });
  expect(await standing()).toEqual(before);
  expect((await changes())[1].change).toEqual({ type: "defaultBranch", from: "develop", to: "main" });
});

test("a retired GPU or target no longer keeps a finding open, until it is brought back", async () => {
  const on = (gpu: string) => ({ machine: { gpu } });
  await push(1, ["both"], {}, on("V100"));
  await push(1, ["both"], {}, on("H100"));
  await push(1, ["legacy"], {}, { target: "old/tests" });
  await push(2, [], {}, on("H100"));
  expect(await statuses()).toEqual(["open", "open"]);
  await api("POST", "/retirements", { kind: "gpu", name: "V100" });
  await api("POST", "/retirements", { kind: "target", name: "old/tests" });
  expect(await statuses()).toEqual(["fixed", "retired"]);
  expect((await api("GET", "/retirements")).body.items).toMatchObject([
    { name: "old/tests", by: "admin", hasRunSince: false },
    { name: "V100" },
  ]);
  await api("DELETE", "/retirements?kind=gpu&name=V100");
  await api("DELETE", "/retirements?kind=target&name=old/tests");
  expect(await statuses()).toEqual(["open", "open"]);
  expect((await changes()).map(({ change }) => change.type)).toEqual([
    "brought-back",
    "brought-back",
    "retired",
    "retired",
  ]);

  expect((await api("POST", "/retirements", { kind: "gpu", name: "V10" })).status).toBe(404);
  await api("PATCH", "", { requiredChecks: [{ target: "solver", tool: "memcheck", gpu: "V100" }] });
  expect((await api("POST", "/retirements", { kind: "gpu", name: "V100" })).body.error.message).toContain(
    "stop requiring",
  );
});
