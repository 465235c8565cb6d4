import { beforeAll, expect, it } from "vitest";
import { SORT_COLUMNS } from "@/app/_server/domains/findings/list-query";
import { cookieFrom } from "../../support/board";
import { pageOf } from "../../support/stored";
import { fault, list, runOf, send, uploadOf } from "../uploads";
import { board } from "./board";

beforeAll(async () => {
  const overruns = Array.from({ length: 23 }, (_, n) => fault(`fill_${n}`, 1 + (n % 7), 1 + (n % 3)));
  const leak = fault("unused", 1, 1, { kind: "leak", stacks: [] });
  const read = fault("gather", 5, 9, { tool: "initcheck", kind: "uninitialized-read" });
  await send(board, uploadOf("solver", [runOf([...overruns, leak])]));
  const branchRuns = [runOf([read], { tool: "initcheck", target: "a, b" }), runOf([overruns[0]])];
  await send(board, uploadOf("solver", branchRuns, { branch: "feature" }));
  await send(board, uploadOf("other", [runOf([overruns[0]])]));
});

const idsOf = (page) => page.items.map(({ id }) => id);

it("creates a project once, and refuses a bad one by field", async () => {
  const project = { slug: "fresh", defaultBranch: "develop", repository: "github:owner/name" };
  expect(await board.api("POST", "/projects", project)).toEqual({ status: 201, body: project });
  expect(await list(board, "fresh")).toEqual({ items: [], total: 0, nextCursor: null });
  expect((await board.api("POST", "/projects", project)).status).toBe(409);
  for (const bad of [{ slug: "No Spaces" }, { repository: "https://example.org" }, { repository: "github:../x" }]) {
    const { status, body } = await board.api("POST", "/projects", { slug: "bad", ...bad });
    expect([status, body.error.message]).toEqual([400, expect.stringContaining(Object.keys(bad)[0])]);
  }
});

it.each([
  ["", 25],
  ["status=open", 25],
  ["status=fixed,regressed", 0],
  ["kind=leak,uninitialized-read", 2],
  ["tool=initcheck", 1],
  ["target=a%2C+b", 1],
  ["branch=main", 24],
  ["branch=feature", 2],
  ["branch=main&branch=feature", 25],
  ["branch=feature&kind=out-of-bounds", 1],
  ["q=FILL_2+solver.cu", 4],
  ["q=f_ll", 0],
  ["q=%25", 0],
  ["q=%5C", 0],
  ["q=fill+fill_2+FILL_2", 4],
  ["q=%00'", 0],
])("filters by %j", async (query, total) => {
  const page = await list(board, "solver", query);
  expect([page.total, page.items.length]).toEqual([total, total]);
});

it("takes a search of very many words only among few findings, and says so otherwise", async () => {
  const detail = "0123456789abcdefghijklmnopqrstuvwxyz";
  const sites = Array.from({ length: 1001 }, (_, n) => fault(`wide_${n}_`, 10, 1, { detail }));
  await send(board, uploadOf("wide", [runOf(sites)]));
  const fragments = (count: number) => Array.from({ length: count }, (_, n) => detail.slice(n, n + 5)).join("+");
  const totalOf = async (q: string) => (await list(board, "wide", `limit=1&q=${q}`)).total;
  expect(await totalOf(fragments(15))).toBe(1001);
  expect(await totalOf(`${fragments(30)}+wide_77`)).toBe(11);
  expect(await totalOf(`${fragments(30)}+wide_77+_7_`)).toBe(0);
  expect(await totalOf(`${fragments(30)}+absent`)).toBe(0);
  for (const path of ["findings?", "export?format=csv&"]) {
    const { status, body } = await board.api("GET", `/projects/wide/${path}q=${fragments(16)}`);
    expect([status, body.error.message]).toEqual([400, expect.stringContaining("15 words or fewer")]);
  }
  const cookie = await cookieFrom(board.signInUrl);
  expect(await pageOf(board, `/p/wide/findings?q=${fragments(16)}`, cookie)).toContain("15 words or fewer");
});

it("sorts by one column, then the next", async () => {
  const { items } = await list(board, "solver", "sort=-count,location&kind=out-of-bounds");
  const pairs = items.map(({ count, location }) => [count, location.line]);
  expect(pairs).toEqual(pairs.toSorted((a, b) => b[0] - a[0] || a[1] - b[1]));
});

it.each(["", "-count,location", ...SORT_COLUMNS])("pages through every finding once, sorted by %j", async (sort) => {
  const paged = [];
  for (let cursor = ""; cursor !== null;) {
    const page = await list(board, "solver", `sort=${sort}&limit=5&cursor=${cursor}`);
    expect([page.total, page.items.length]).toEqual([25, 5]);
    paged.push(...idsOf(page));
    cursor = page.nextCursor;
  }
  expect(paged).toEqual(idsOf(await list(board, "solver", `sort=${sort}`)));
  expect(idsOf(await list(board, "solver", `sort=${sort}&limit=5&offset=10`))).toEqual(paged.slice(10, 15));
});

it("keeps a cursor's place while new findings arrive", async () => {
  await send(board, uploadOf("moving", [runOf(["a", "b", "c", "d"].map((name) => fault(name)))]));
  const before = idsOf(await list(board, "moving"));
  const { nextCursor } = await list(board, "moving", "limit=2");
  await send(board, uploadOf("moving", [runOf([fault("e")])]));
  expect(idsOf(await list(board, "moving", `cursor=${nextCursor}`))).toEqual(before.slice(2));
});

it("stores and pages findings whose paths are too long for an index, and differ only at their end", async () => {
  // Characters of three bytes each, in an order that does not compress.
  const long = String.fromCodePoint(...Array.from({ length: 980 }, (_, n) => 0x4e00 + ((n * n * 7919) % 20_000)));
  const sites = ["a", "b"].map((name) => fault(name + long));
  sites.forEach(({ report }, index) => (report.stacks[0].frames[0].file = `${long}/${index}.cu`));
  await send(board, uploadOf("long", [runOf(sites)]));
  const first = await list(board, "long", "sort=location&limit=1");
  const second = await list(board, "long", `sort=location&cursor=${first.nextCursor}`);
  expect([...idsOf(first), ...idsOf(second)]).toEqual(idsOf(await list(board, "long", "sort=id")));
  expect(second.total).toBe(2);
});

it("names the parameter that it cannot use", async () => {
  const { nextCursor } = await list(board, "solver", "limit=1&sort=title");
  for (const query of ["status=shut", "sort=colour", "limit=0", "offset=x", "cursor=x", `cursor=${nextCursor}`]) {
    const { status, body } = await board.api("GET", `/projects/solver/findings?${query}`);
    expect([status, body.error.message]).toEqual([400, expect.stringContaining(query.split("=")[0])]);
  }
});

it("keeps a review, and changes a finding only through its own project", async () => {
  const [id] = idsOf(await list(board, "other"));
  const patch = (path: string, review: string) => board.api("PATCH", `/projects/${path}`, { review });
  expect((await patch(`other/findings/${id}`, "upstream")).body).toMatchObject({ id, review: "upstream" });
  expect((await patch(`other/findings/${id}`, "wontfix")).status).toBe(400);
  for (const path of [`solver/findings/${id}`, "other/findings/x", "other/findings/9999999999", "%00/findings/1"]) {
    expect((await patch(path, "intended")).status).toBe(404);
  }
  expect(idsOf(await list(board, "other", "review=upstream"))).toEqual([id]);
  expect((await board.api("GET", `/projects/other/findings/${id}`)).body.review).toBe("upstream");
});
