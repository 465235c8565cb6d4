// Types the commands of the getting-started page, and expects what the page shows. Only the GPU is a stand-in.
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { gpuNode } from "../agent/support/node";
import { cookieFrom, ROOT, userEnv } from "../support/board";
import { findProgram } from "../support/needs";
import { emptyDatabase } from "../support/templates";
import { read, tokensOf } from "./pages";

/** Each `$ command` of the page, with the lines below it. */
const STEPS = tokensOf("docs/getting-started.md")
  .filter(({ info }) => info === "console")
  .flatMap(({ content }) => content.split(/^\$ /m).slice(1))
  .map((step) => step.split(/\n([^]*)/, 2));

/** "…" stands for any text, white space for any white space, and port 3000 for the board's. */
function patternOf(shown: string) {
  const parts = shown.split(/\s*…\s*/).map((part) => part.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(parts.join("[^]*").replace(/\s+/g, "\\s+").replaceAll(":3000", ":\\d+"));
}

test("the getting-started page leads from a clone to a race that is known, and then fixed", async () => {
  const node = gpuNode();
  const clone = join(node.home, "raceboard");
  for (const folder of ["examples", "samples"]) cpSync(join(ROOT, folder), join(node.cwd, folder), { recursive: true });
  node.commit();
  node.git("clone", node.cwd, clone);
  node.git("-C", clone, "remote", "set-url", "origin", "https://example.org/raceboard.git");
  // What CuSan recorded of the script on an H200.
  const records = node.write(
    join(node.tmp, "records"),
    read("test/fixtures/missing-wait.jsonl").replaceAll("/work/solver", clone),
  );
  const replay = `grep -q '^# Missing' "$1" || edit='/"type":"report"/d; s/"reports":1/"reports":0/'
sed "$edit" ${records} > "$CUSAN_RECORDS/1.jsonl"`;
  node.write(join(node.bin, "python"), `#!/bin/sh\n${replay}\n`, 0o755);
  for (const tool of ["grep", "sed"]) symlinkSync(findProgram([tool]), join(node.bin, tool));
  node.write(join(node.home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n");
  const prefix = join(node.home, "npm");
  mkdirSync(join(prefix, "lib"), { recursive: true });
  const user = { ...userEnv(node.home), npm_config_prefix: prefix, npm_config_offline: "true" };
  cpSync(await emptyDatabase(), join(user.XDG_STATE_HOME, "raceboard/data/postgres"), { recursive: true });

  // npm works in this checkout, which is built already. The agent works in the clone.
  const options = { shell: true, extendEnv: false, reject: false, all: true };
  const npm = (command: string) => execa(command, { ...options, cwd: ROOT, env: user });
  const PATH = [join(prefix, "bin"), node.bin].join(delimiter);
  const agent = (command: string) => execa(command, { ...options, cwd: clone, env: { ...user, ...node.env, PATH } });

  const [[start, started], [link], ...runs] = STEPS;
  const board = npm(`exec ${start} -- --port 0`);
  onTestFinished(async () => {
    board.kill();
    await board;
  });
  let output = "";
  const isUp = new Promise((resolve) => {
    board.all.on("data", (chunk) => /Sign in: .*\n/.test((output += chunk)) && resolve(true));
  });
  await Promise.race([isUp, board]);
  expect(output).toMatch(patternOf(started));
  const signIn = /Sign in: (\S+)/.exec(output)[1];
  const linked = await npm(link);
  expect(linked.exitCode, linked.all).toBe(0);

  const exitCodes = [];
  let readFinding;
  for (const [command, shown] of runs) {
    const { all, exitCode } = await agent(command);
    expect(all).toMatch(patternOf(shown));
    exitCodes.push(exitCode);
    if (!shown.includes("hint:")) continue;
    // "On that page, choose Confirmed."
    const page = new URL(/http\S+findings\/\d+/.exec(all)[0]);
    const headers = { cookie: await cookieFrom(signIn), origin: page.origin };
    expect(await (await fetch(page, { headers })).text()).toContain("wait_stream(earlier)");
    const body = JSON.stringify({ review: "confirmed" });
    await fetch(page.href.replace("/p/", "/api/v1/projects/"), { method: "PATCH", headers, body });
    readFinding = async () => (await fetch(page, { headers })).text();
  }
  expect(exitCodes).toEqual([1, 1, 0, 0, 0, 0]);
  expect(await readFinding()).toContain("has since run on main without it");
});
