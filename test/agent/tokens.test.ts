import { afterAll, beforeAll, expect, test } from "vitest";
import { newSlug } from "@/test/app/uploads";
import { type Board, startBoard } from "@/test/support/board";
import { newAgentToken, newMember, newPersonalToken } from "@/test/support/people";
import { gpuNode, recording } from "./support/node";

let board: Board;
beforeAll(async () => {
  board = await startBoard();
});
afterAll(() => board?.stop());

/** A node that has nothing but the agent token of a new project. */
async function nodeWithToken() {
  const slug = newSlug();
  await board.api("POST", "/projects", { slug });
  const { token } = await newAgentToken(board, slug);
  const node = gpuNode();
  Object.assign(node.env, { RACEBOARD_URL: board.url, RACEBOARD_TOKEN: token, RACEBOARD_PROJECT: slug });
  return { node, slug };
}

test("run, import and upload need only an agent token, and hear what gates", async () => {
  const { node, slug } = await nodeWithToken();
  node.sanitizer({ replay: "memcheck-leak" });
  node.commit();
  const run = () => node.raceboard(["run", "--", "true"]);
  expect(await run()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(`/p/${slug}/findings/`) });
  node.commit();
  expect((await run()).exitCode).toBe(0);
  expect((await node.raceboard(["import", recording("racecheck-analysis.log")])).exitCode).toBe(1);

  await node.raceboard(["import", recording("memcheck-elsewhere.log")], { env: { RACEBOARD_URL: "" } });
  expect([node.spooled().length, (await node.raceboard(["upload"])).exitCode, node.spooled()]).toEqual([1, 0, []]);
  expect((await board.api("GET", `/projects/${slug}/findings`)).body.total).toBe(3);
});

test("a result for another project is refused with the token's own, and stays in the spool", async () => {
  const { node, slug } = await nodeWithToken();
  const { all } = await node.raceboard(["import", "--project", "elsewhere", recording("memcheck-overrun.log")]);
  expect(all).toContain(`this token uploads to the project "${slug}" only`);
  expect([node.spooled().length, (await board.api("GET", "/projects/elsewhere")).status]).toEqual([1, 404]);

  expect((await node.raceboard(["upload"])).stderr).toContain("see --project");
  expect((await node.raceboard(["upload", "--project", slug])).exitCode).toBe(0);
  expect([node.spooled(), (await board.api("GET", `/projects/${slug}/findings`)).body.total]).toEqual([[], 1]);
});

test("a result that names no project goes to that of its own token, at once or later, and to no other's", async () => {
  const [{ node, slug }, other] = [await nodeWithToken(), await nodeWithToken()];
  delete node.env.RACEBOARD_PROJECT;
  const totalOf = async (project: string) => (await board.api("GET", `/projects/${project}/findings`)).body.total;
  await node.raceboard(["import", recording("memcheck-overrun.log")]);
  expect([await totalOf(slug), node.spooled()]).toEqual([1, []]);

  await node.raceboard(["import", recording("racecheck-analysis.log")], { env: { RACEBOARD_URL: "" } });
  const { RACEBOARD_TOKEN, RACEBOARD_PROJECT } = other.node.env;
  expect((await node.raceboard(["upload"], { env: { RACEBOARD_TOKEN, RACEBOARD_PROJECT } })).exitCode).toBe(3);
  expect((await node.raceboard(["upload"])).exitCode).toBe(0);
  expect([await totalOf(slug), await totalOf(other.slug)]).toEqual([2, 0]);
  expect((await board.api("GET", "/token", undefined, {})).status).toBe(401);
});

test("commands that read the board say that they need a personal token, and work with one", async () => {
  const { node, slug } = await nodeWithToken();
  await node.raceboard(["import", recording("memcheck-overrun.log")]);
  const [{ id }] = (await board.api("GET", `/projects/${slug}/findings`)).body.items;
  const env = { RACEBOARD_TOKEN: await newPersonalToken(board, (await newMember(board, slug, "viewer")).session) };
  for (const command of ["export --format csv", `debug ${id} --script`, "suppressions export --board --format tsan"]) {
    const args = command.split(" ");
    expect(await node.raceboard(args)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("personal token"),
    });
    expect((await node.raceboard(args, { env })).exitCode).toBe(0);
  }
  const { stderr } = await node.raceboard(
    ["suppressions", "import", "--board", node.write("tsan.supp", "race:fill\n")],
    { env },
  );
  expect(stderr).toContain("needs the role triager");
});
