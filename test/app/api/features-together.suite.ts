// Where status, gating, suppressions and exports meet.
import { expect, test } from "vitest";
import { ADMIN_TOKEN } from "../../support/board";
import { junitCases } from "../../support/exports";
import { newCommit, openPull } from "../forge/support";
import { flaw, list, newSlug, runOf, send, uploadOf } from "../uploads";
import { board, forges } from "./board";

const BUG = [flaw("fill")];
const shard = (index: number, commit: string) => ({ commit, shard: { index, count: 2 } });
const statusIn = async (slug: string) => (await list(board, slug)).items[0].status;

test("of two shards with one target, only the one that saw a finding fixes it", async () => {
  const slug = newSlug();
  const { findings } = await send(board, uploadOf(slug, [runOf(BUG)], shard(1, "c1")));
  await send(board, uploadOf(slug, [runOf([])], shard(2, "c2")));
  expect(await statusIn(slug)).toBe("open");
  await send(board, uploadOf(slug, [runOf([])], shard(1, "c2")));
  expect(await statusIn(slug)).toBe("fixed");
  const { body } = await board.api("GET", `/projects/${slug}/findings/${findings[0].id}/evidence`);
  expect(body.lanes).toMatchObject([{ shard: "1/2", clean: 1 }]);
});

test("a target that moved to another shard is fixed as the last shard reports", async () => {
  const slug = newSlug();
  await send(board, uploadOf(slug, [runOf(BUG)], shard(1, "c1")));
  await send(board, uploadOf(slug, [runOf([])], shard(2, "c2")));
  await send(board, uploadOf(slug, [runOf([], { target: "mesh" })], shard(1, "c2")));
  expect(await statusIn(slug)).toBe("fixed");
});

test("a spool of the first release, which gave a list's shard twice, is still that of a list", async () => {
  const slug = newSlug();
  const twice = (index: number, commit: string) => ({ ...shard(index, commit), listShard: { index, count: 2 } });
  await send(board, uploadOf(slug, [runOf(BUG)], twice(1, "c1")));
  await send(board, uploadOf(slug, [runOf([])], twice(2, "c2")));
  expect(await statusIn(slug)).toBe("fixed");
});

test("a bug that someone tried out on the default branch still fails their pull request", async () => {
  const pr = await openPull(() => board, forges.github);
  const tryOut = () => send(board, uploadOf(pr.slug, [runOf(BUG)], { commit: newCommit(), dirty: true }));
  await tryOut();
  expect((await tryOut()).findings).toMatchObject([{ gates: true }]);
  expect((await pr.push([runOf(BUG)])).findings).toMatchObject([{ gates: true }]);
  expect((await pr.comment()).body).toContain("1 new finding");
  await pr.pushMain([runOf(BUG)]);
  expect((await pr.comment()).body).toContain("No new findings, 1 known");
});

test("a retry that skips what an interrupted list never started completes the pull request", async () => {
  const pr = await openPull(() => board, forges.github);
  const reasons = [{ code: "interrupted" as const, message: "Not started: interrupted by SIGTERM." }];
  const at = (minute: number) => ({ startedAt: new Date(Date.UTC(2020, 0, 1, 0, minute)).toISOString() });
  await pr.push([runOf([], at(0)), runOf([], { target: "mesh", reasons, ...at(1) })]);
  await pr.push([runOf([], at(10))]);
  expect((await pr.comment()).body).toContain("1 run cut short");
  await pr.push([runOf([], at(20))], { skipped: [{ target: "mesh", tool: "memcheck" }] });
  expect((await pr.comment()).body).toContain("No new findings");
});

test("a late upload does not bring back the rules of an older suppression file", async () => {
  const slug = newSlug();
  const upload = (day: number, name: string) => {
    const committedAt = new Date(Date.UTC(2020, 0, day)).toISOString();
    const suppressions = [{ function: name, reason: "Vendored" }];
    return send(board, uploadOf(slug, [runOf([])], { commit: name, committedAt, suppressions }));
  };
  await upload(2, "newer");
  await upload(1, "older");
  expect((await board.api("GET", `/projects/${slug}/suppressions`)).body.items).toMatchObject([{ function: "newer" }]);
});

test("the second of two edits of one rule is refused", async () => {
  const slug = newSlug();
  await board.api("POST", "/projects", { slug });
  const { body } = await board.api("POST", `/projects/${slug}/suppressions`, { function: "fill", reason: "Old" });
  const edit = async (reason: string) =>
    (await board.api("PATCH", `/projects/${slug}/suppressions/${body.id}`, { reason, was: { reason: "Old" } })).status;
  expect([await edit("Mine"), await edit("Yours")]).toEqual([200, 409]);
});

test("an export does not pass a target of which one rank crashed", async () => {
  const slug = newSlug();
  const crashed = runOf([], { source: "import", reasons: [{ code: "crashed", message: "It crashed." }] });
  await send(board, uploadOf(slug, [crashed, runOf([], { source: "import" })]));
  const response = await fetch(`${board.url}/api/v1/projects/${slug}/export?format=junit`, {
    headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
  });
  expect(junitCases(await response.text()).map(({ result }) => result)).toEqual(["error"]);
});
