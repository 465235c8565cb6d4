import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { execa } from "execa";
import { beforeAll, describe, expect, test } from "vitest";
import { findBuildTools } from "@/agent/run/cusan/build-tools";
import { provideLibrary } from "@/agent/run/cusan/libraries";
import { packageRoot } from "@/agent/shared/paths";
import { locationFrame } from "@/core/identity/frames";
import { describeWith, findProgram } from "../support/needs";
import { buildProgram, toolchain } from "./harness/build";
import { cached, hashOf, once, toolkit } from "./harness/cache";
import { detect, scratchFolder } from "./harness/run";
import { standInEnv } from "./harness/stand-in";
import { workspace } from "./wrappers/workspace";

const source = (name: string) => join(import.meta.dirname, "host", name);
const linesIn = (name: string) => readFileSync(source(name), "utf8").split("\n");
const lineOf = (name: string, text: string) => linesIn(name).findIndex((line) => line.includes(text)) + 1;
const cudart = async () => basename((await toolkit()).cudart);

const runtime = once(async () => {
  const library = await provideLibrary("runtime", await findBuildTools({ command: [], environment: process.env }));
  if (typeof library !== "string") throw new Error(library.cause);
  return library;
});

async function buildOnRuntime(name: string, files: string[], flags: string[] = []) {
  const [library, sources] = [await runtime(), files.map(source)];
  const compiler = ["g++", "-std=c++20", "-O1", "-g", "-I", join(packageRoot(), "native")];
  return cached(name, hashOf([...sources, library]), [...compiler, ...flags, ...sources, library]);
}

describeWith(["g++", "CUDA"], "stacks", () => {
  test.each([
    ["llvm-symbolizer, or else addr2line", process.env.PATH],
    ["addr2line", "only"],
  ])("agree with glibc's through any frame, and get their lines from %s", async (_, path) => {
    const program = await buildOnRuntime("stacks", ["stacks.cpp"], ["-DPROGRAM"]);
    const PATH = path === "only" ? scratchFolder() : path;
    if (path === "only") await execa("ln", ["-s", findProgram(["addr2line"])!, PATH!]);
    const [extension, inlined, own] = ["extension", "inlined", "program"].map((it) =>
      lineOf("stacks.cpp", `// the ${it}`),
    );
    expect((await execa(program, { env: { PATH } })).stdout).toMatch(
      new RegExp(`^0 differences\n.*:${extension}\\|.*inlined.*:${inlined}\\|main stacks.cpp:${own}\\|`),
    );
  });

  test.each(process.env.CUSAN_PYTHONS?.split(":") ?? ["python3"])("are those that %s sees", async (python) => {
    const library = await buildOnRuntime("libstacks.so", ["stacks.cpp"], ["-shared", "-fPIC", "-fopenmp"]);
    const lines = (await execa(python, [source("stacks.py"), library], { env: { PYTHONUTF8: "1" } })).stdout.split(
      "\n",
    );
    expect(lines).toHaveLength(98);
    expect(lines.filter((_, i) => i % 2 === 0)).toEqual(lines.filter((_, i) => i % 2 === 1));
  });
});

describeWith(["g++", "CUDA"], "page guards", () => {
  let program: string;
  beforeAll(async () => {
    program = await buildOnRuntime("guards", ["guards_test.cpp", "engine.cpp"]);
  });

  const forAll = linesIn("guards_test.cpp").flatMap((line) => /^CASE\((\w+)\)/.exec(line)?.[1] ?? []);
  test.runIf(process.arch === "x64").each(forAll)("get %s right", async (name) => {
    const run = await execa(program, [name], { env: { CUSAN_RECORDS: scratchFolder() }, reject: false });
    expect(run, run.stderr).toMatchObject({ stdout: "", exitCode: 0 });
  });

  describe("in Python", () => {
    const command = async (deed: string) => ["python3", source("pinned.py"), await cudart(), deed];
    async function runAlone(deed: string) {
      const [file, ...args] = await command(deed);
      return execa(file, args, { env: { ...(await standInEnv()), LD_PRELOAD: await runtime() }, reject: false });
    }

    test.each(["exit", "_exit"])("report a read at its line, and see the process %s", async (deed) => {
      const { sites, reasons, output } = await detect(await command(deed), await standInEnv());
      expect(reasons, output).toEqual([]);
      expect(sites, output).toHaveLength(1);
      const { report } = sites[0];
      expect([0, 1].map((end) => locationFrame(report, end)?.line)).toEqual(
        ["# the read", "# the copy"].map((text) => lineOf("pinned.py", text)),
      );
      expect(report.accesses[1].operation).toBe("cudaMemcpyAsync");
      expect(await runAlone(deed)).toMatchObject({ exitCode: 66, stdout: "near" });
    });

    test("take a SIGTERM from another program for a run that was cut short, though a script hides it", async () => {
      const inShell = ["sh", "-c", '"$@"; test $? = 143', "sh", ...(await command("timed-out"))];
      const { reasons, output } = await detect(inShell, await standInEnv());
      expect(reasons, output).toMatchObject([{ message: expect.stringContaining("did not reach its end") }]);
    });

    test("see the end of a worker that the program stops with SIGTERM, which still ends it", async () => {
      const inShell = ["sh", "-c", '"$@"; test $? = 143', "sh", ...(await command("terminate"))];
      const { sites, reasons, counters, output } = await detect(inShell, await standInEnv());
      expect({ sites, reasons, counters }, output).toMatchObject({
        sites: [{}],
        reasons: [],
        counters: { reports: 1 },
      });
      expect(await detect(await command("terminate"), await standInEnv())).toMatchObject({
        reasons: [{ code: "crashed", message: "The program was killed by SIGTERM." }],
      });
    });

    test("leave a correct program alone", async () => {
      expect(await runAlone("wait")).toMatchObject({ exitCode: 0, stdout: "near", stderr: "" });
    });

    test("leave a real fault to faulthandler", async () => {
      const { signal, stderr } = await runAlone("crash");
      expect([signal, stderr]).toEqual(["SIGSEGV", expect.stringContaining("Fatal Python error: Segmentation fault")]);
    });
  });
});

describeWith(["clang", "CUDA"], "a rebuilt program that copies to a large pinned buffer", () => {
  async function run(deed: string) {
    const program = await buildProgram({ source: source("large.cu"), flags: [], wrapper: "cusan-clang++" });
    return detect([program, deed], await standInEnv());
  }

  test.each(["nothing", "function"])("is marked once, and is clean with %s beside the copy", async (deed) => {
    const { sites, reasons, output } = await run(deed);
    expect([...sites, ...reasons], output).toEqual([]);
    expect(output).toContain(deed === "nothing" ? "marked 1" : "marked 2");
  });

  test.each(["middle", "edge", "thread", "file"])("is reported in a later round for the case %s", async (deed) => {
    const { sites, reasons, output } = await run(deed);
    expect(reasons, output).toEqual([]);
    expect(
      sites.map(({ report }) => [0, 1].map((end) => locationFrame(report, end)?.line)),
      output,
    ).toEqual([[lineOf("large.cu", `"${deed}"`), lineOf("large.cu", "// the copy")]]);
  });
});

describeWith(["clang", "CUDA"], "a library built with the wrappers", () => {
  test("loads into Python, and has its kernels checked there once CuSan is preloaded", async () => {
    await toolchain();
    const { folder, run } = workspace();
    await run`cusan-clang++ -shared -fPIC -Wl,-Bsymbolic,--no-undefined solver.cu -o libsolver.so`;
    const args = [source("solver.py"), join(folder, "libsolver.so"), await cudart()];
    expect(await execa("python3", args, { env: await standInEnv() })).toMatchObject({ stdout: "read 0", stderr: "" });
    const { sites, reasons, output } = await detect(["python3", ...args], await standInEnv());
    expect([sites.length, reasons], output).toEqual([1, []]);
    expect(output).toMatch(/solver\.py:11[^]*kernel solve, argument 1[^]*solver\.py:10[^]*solver\.cu:11/);
  });
});
