import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ADMIN_TOKEN, type Board, cookieFrom, startBoard } from "@/test/support/board";
import { logOf, overrun } from "../core/logs";
import { gpuNode, recording } from "./support/node";

let board: Board;
beforeAll(async () => {
  board = await startBoard();
});
afterAll(() => board.stop());

/** A node of the user who runs the board, with no other set-up. */
function localNode(project: string) {
  const node = gpuNode();
  Object.assign(node.env, { XDG_STATE_HOME: board.env.XDG_STATE_HOME, RACEBOARD_PROJECT: project });
  return node;
}

const findingsOf = async (project: string) => (await board.api("GET", `/projects/${project}/findings`)).body.items;

/** The page behind a link in the summary, as a signed-in user gets it. */
async function pageAt(summary: string, links = /http\S+\/runs\/\S+/) {
  const cookie = await cookieFrom(board.signInUrl);
  const link = links.exec(summary)![0];
  return (await fetch(link, { headers: { cookie } })).text();
}

test("a fault gates once, with a link; known, it stops gating, but does not excuse the code behind it", async () => {
  const node = localNode("known");
  node.sanitizer({ replay: "memcheck-overrun", status: 1 });
  node.commit();
  const first = await node.raceboard(["run", "--", "true"]);
  const [finding] = await findingsOf("known");
  expect(first.exitCode).toBe(1);
  expect(first.stderr).toContain(finding.url);

  node.commit();
  const second = await node.raceboard(["run", "--", "true"]);
  expect(second.exitCode).toBe(3);
  expect(second.stderr).toMatch(/\[known\][^]*incomplete[^]*context-lost[^]*does not excuse 1 run/);
  expect(await findingsOf("known")).toHaveLength(1);

  expect((await node.raceboard(["run", "--timeout", "5", "--", "sleep", "600"])).exitCode).toBe(3);
});

test.each([
  ["a missing compute-sanitizer", ["--", "true"], "compute-sanitizer is not on PATH"],
  ["a segfault", ["--", "sh", "-c", "kill -SEGV $$"], "crashed with SIGSEGV"],
  ["a time-out", ["--timeout", "1", "--", "sleep", "600"], "timed out after 1 s"],
])("%s exits 3 with the cause, and shows on the board as incomplete", async (name, args, cause) => {
  const node = localNode("incomplete");
  if (name.includes("missing")) rmSync(join(node.bin, "compute-sanitizer"));
  const { exitCode, stderr } = await node.raceboard(["run", ...args]);
  expect(exitCode).toBe(3);
  expect(stderr).toContain(cause);
  const page = await pageAt(stderr);
  expect(page).toMatch(/>incomplete</i);
  expect(page).toContain(cause);
});

test("a result from an offline node counts once, however often it is uploaded", async () => {
  const node = gpuNode();
  await node.raceboard(["import", "--project", "offline", recording("memcheck-overrun.log")]);
  const [name] = node.spooled();
  cpSync(join(node.spool, name), join(node.cwd, name));
  const env = { RACEBOARD_URL: board.url, RACEBOARD_TOKEN: ADMIN_TOKEN };

  const refused = await node.raceboard(["upload"], { env: { ...env, RACEBOARD_TOKEN: "wrong" } });
  expect(refused).toMatchObject({ exitCode: 3, stderr: expect.stringContaining("check RACEBOARD_TOKEN") });
  expect((await node.raceboard(["upload"], { env })).exitCode).toBe(0);
  expect((await node.raceboard(["upload", name], { env })).stdout).toContain("on the board already");
  expect(await findingsOf("offline")).toMatchObject([{ count: 3 }]);
});

test("upload does not let a crashed run with no findings pass for a clean one", async () => {
  const node = gpuNode();
  const logs = ["memcheck-clean.log", "memcheck-segv.log"].map(recording);
  await node.raceboard(["import", "--project", "crashed-offline", "--tool", "memcheck", ...logs]);
  const env = { RACEBOARD_URL: board.url, RACEBOARD_TOKEN: ADMIN_TOKEN };
  const { stdout } = await node.raceboard(["upload"], { env });
  expect(stdout).toMatch(/: 0 findings\n {2}\S+\/runs\/\d+\n {2}\S+\/runs\/\d+ \(incomplete\)\n/);
});

test("a symbol of 100 KB and 500 frames go through import and the database to the finding's page", async () => {
  // Numbered, so that the database cannot compress them to the size of an index entry.
  const types = Array.from({ length: 7000 }, (_, i) => `type_${i * 7919}`).join(", ");
  const frames = Array.from({ length: 500 }, (_, i) => `        Device Frame: level${i}()+0x10 in app.cu:${i + 20}`);
  expect(types.length).toBeGreaterThan(100_000);
  const node = localNode("large");
  const log = node.write("deep.log", logOf(overrun({ kernel: `deep<${types}>` }).toSpliced(-1, 0, ...frames)));

  const { exitCode, stdout } = await node.raceboard(["import", log]);
  expect(exitCode).toBe(1);
  expect(await findingsOf("large")).toMatchObject([{ title: "Out-of-bounds global write in deep (kernel level499)" }]);
  const page = await pageAt(stdout, /http\S+\/findings\/\S+/);
  expect([types, "level250", "level499"].map((text) => page.includes(text))).toEqual([true, true, true]);
});
