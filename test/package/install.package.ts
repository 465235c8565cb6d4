import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, statSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { loadAddon } from "@/agent/shared/addon";
import { packageRoot } from "@/agent/shared/paths";
import { startBoard, userEnv } from "../support/board";
import { describeWith, MOUNT_PRIVATELY } from "../support/needs";

const root = packageRoot();
const scratch = mkdtempSync(join(tmpdir(), "raceboard-package-"));
const LOG = join(root, "test/fixtures/recordings/racecheck-analysis.log");
const INSTALL = ["install", "--prefer-offline", "--no-audit"];
afterAll(() => rmSync(scratch, { recursive: true }));

function folder(name: string) {
  mkdirSync(join(scratch, name));
  return join(scratch, name);
}

/** Serves from an installed command, imports a log through it, and gives the page of the finding. */
async function serveAndImport(raceboard: string, home: string) {
  const board = await startBoard({ home, raceboard });
  const signIn = board.signInUrl;
  try {
    const options = { cwd: home, env: board.env, extendEnv: false, reject: false };
    const imported = await execa(raceboard, ["import", "--project", "demo", LOG], options);
    expect(imported.exitCode, imported.stderr).toBe(1);
    const cookie = (await fetch(signIn, { redirect: "manual" })).headers.get("set-cookie")!.split(";")[0];
    const page = await (await fetch(new URL("/p/demo/findings/1", signIn), { headers: { cookie } })).text();
    const style = /href="([^"]+\.css[^"]*)"/.exec(page)![1];
    expect((await fetch(new URL(style, signIn))).status).toBe(200);
    return page;
  } finally {
    await board.stop();
  }
}

describe("installed outside the checkout", () => {
  async function expectWorking(raceboard: string, name: string) {
    const home = folder(`${name}-home`);
    expect(await serveAndImport(raceboard, home)).toContain("Shared-memory race in reverse");
    const { stdout: sources } = await execa("git", ["ls-files", "native"], { cwd: root, lines: true });
    const installed = join(realpathSync(raceboard), "../..");
    expect(sources.filter((file) => !existsSync(join(installed, file)))).toEqual([]);
  }

  test("from npm pack into a project, it serves, imports and holds the toolchain's sources", async () => {
    const project = folder("project");
    await execa("npm", ["pack", "--pack-destination", project], { cwd: root });
    await execa("npm", [...INSTALL, "--prefix", project, join(project, readdirSync(project)[0])], { cwd: project });
    await expectWorking(join(project, "node_modules/.bin/raceboard"), "project");
  });

  describe("globally from git", () => {
    const raceboard = join(scratch, "git/bin/raceboard");
    beforeAll(async () => {
      const { stdout: commit } = await execa("git", ["rev-parse", "HEAD"], { cwd: root });
      const prefix = folder("git");
      const args = [...INSTALL, "--global", "--install-links", "--prefix", prefix, `git+file://${root}#${commit}`];
      await execa("npm", args, { cwd: prefix });
    });

    test("it does the same", () => expectWorking(raceboard, "git"));

    describeWith(["clang", "CUDA"], "with a compiler", () => {
      test("CMake finds every source of the toolchain in it", async () => {
        const build = folder("configured");
        await execa("cmake", ["-S", join(realpathSync(raceboard), "../../native"), "-B", build]);
        expect(existsSync(join(build, "cmake_install.cmake"))).toBe(true);
      });

      // It takes minutes, and test/native builds the same sources from the checkout.
      if (!process.env.RACEBOARD_TEST_TOOLCHAIN) return;
      test("it builds the toolchain, which compiles an example", async () => {
        const cwd = folder("toolchain");
        await execa(raceboard, ["toolchain", "build", "--prefix", "cusan"], { cwd });
        const example = join(realpathSync(raceboard), "../../examples/pinned-race.cu");
        await execa("cusan/bin/cusan-clang++", ["--cuda-gpu-arch=sm_90", "-g", example, "-o", "example"], { cwd });
        expect(loadAddon()?.readElf(join(cwd, "example"))?.instrumented).toBe(true);
      });
    });
  });
});

describeWith(["tmpfs"], "the agent's archive", () => {
  test("is small, and runs with nothing but Node on a node with no network", async () => {
    const node = folder("node");
    await execa("npm", ["run", "pack:agent", "--", join(node, "agent.tar.gz")], { cwd: root });
    expect(statSync(join(node, "agent.tar.gz")).size).toBeLessThan(1 << 20);
    await execa("tar", ["xf", "agent.tar.gz"], { cwd: node });
    symlinkSync(join(node, "raceboard-agent/bin/raceboard"), join(node, "linked"));
    for (const raceboard of ["raceboard-agent/bin/raceboard", "./linked"]) {
      const args = [...MOUNT_PRIVATELY, "--net", raceboard, "import", "--spool", "spool", LOG];
      const options = { cwd: node, env: userEnv(node), extendEnv: false, reject: false };
      expect((await execa("unshare", args, options)).stdout).toContain("Shared-memory race in reverse");
    }
    const refused = await execa("./linked", ["serve"], {
      cwd: node,
      env: userEnv(node),
      extendEnv: false,
      reject: false,
    });
    expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("not in the agent's archive") });
    expect(readdirSync(join(node, "spool"))).toEqual(Array(2).fill(expect.stringMatching(/\.json\.gz$/)));
  });
});
