// Runs clang-format and clang-tidy on all C++ and CUDA, or on the files given. With --fix, formats them first.
import { existsSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { execa } from "execa";

const root = join(import.meta.dirname, "..");
const run = execa({ cwd: root });
const { values, positionals } = parseArgs({ options: { fix: { type: "boolean" } }, allowPositionals: true });

async function allFiles() {
  const { stdout } = await run("git", [
    "ls-files",
    "--cached",
    "--others",
    "--exclude-standard",
    "native",
    "test",
    "examples",
  ]);
  // Fixtures are recordings, whose line numbers must not move.
  const sources = stdout.split("\n").filter((file) => /\.(c|cpp|h|cu|cuh)$/.test(file));
  return sources.filter((file) => !file.startsWith("test/fixtures/") && existsSync(join(root, file)));
}

/** Gives the function that tells a file's flags. All have the headers that CMake finds. */
async function configure() {
  const build = join(root, "build", "lint");
  const { stdout } = await run("cmake", ["-S", "native", "-B", build]);
  const home = /and CUDA in (.*)/.exec(stdout)?.[1] ?? "";
  // Conda keeps the headers under targets/ alone.
  const cuda = existsSync(join(home, "include", "cuda.h")) ? home : join(home, "targets", "x86_64-linux");
  const commands = readFileSync(join(build, "compile_commands.json"), "utf8");
  const headers = [
    ...new Set([...commands.matchAll(/-isystem ([^\s"]+)/g)].map((match) => match[1] ?? "")),
    ...[`${cuda}/include/cccl`, `${build}/stage/share/cusan/fallback`, "native/runtime/include"],
    join(process.env.CUSAN_SANITIZER_HOME ?? join(home, "compute-sanitizer"), "include"),
    ...["node_modules/node-addon-api", "node_modules/node-api-headers/include"],
  ].map((folder) => `-isystem${folder}`);
  const common = [
    "-Wall",
    "-Wextra",
    `-I${root}/native`,
    `-I${root}/test/programs`,
    `-I${build}/runtime/mpi`,
    "-DNAPI_CPP_EXCEPTIONS",
    '-DCUSAN_LLVM_SYMBOLIZER=""',
    ...headers,
  ];
  const cudaFlags = [`--cuda-path=${cuda}`, "--cuda-host-only", "-Wno-unknown-cuda-version"];
  return (/** @type {string} */ file) => [
    ...common,
    ...(file.endsWith(".c") ? [] : ["-std=c++20"]),
    ...(file.endsWith(".cu") ? cudaFlags : []),
  ];
}

/**
 * The runtime and the pass are checked a folder at a time, as they are compiled.
 * A file with a using-declaration goes alone: clang-tidy finds an unused one only in the file that it is given.
 * @param {string[]} files
 */
function unitsOf(files) {
  /** @type {Map<string, string[]>} */
  const units = new Map();
  for (const file of files) {
    const isInUnit = /^native\/(runtime|pass)\/.*(?<!\/absent|\/others)\.cpp$/.test(file);
    const key = isInUnit && !/\busing [\w:]+;/.test(readFileSync(join(root, file), "utf8")) ? dirname(file) : file;
    units.set(key, [...(units.get(key) ?? []), file]);
  }
  return units.values();
}

/** @param {string} tool @param {string[]} args */
async function check(tool, args) {
  const { failed, all, code } = await run(tool, args, { all: true, reject: false });
  if (code === "ENOENT") throw new Error(`${tool} is missing. Run: apt-get install ${tool}`);
  if (!failed) return;
  console.error(all);
  process.exitCode = 1;
}

const files = positionals.length > 0 ? positionals : await allFiles();
await check("clang-format-22", [...(values.fix ? ["-i"] : ["--dry-run", "--Werror"]), ...files]);

// Headers are checked through the files that include them. The labelled programs have their bugs on purpose.
const queue = unitsOf(files.filter((file) => !/\.(h|cuh)$|^test\/programs\//.test(file)));
const flagsFor = await configure();
await Promise.all(
  Array.from({ length: availableParallelism() }, async () => {
    for (const [file = "", ...others] of queue) {
      const includes = others.flatMap((other) => ["-include", join(root, other)]);
      const checks = others.length > 0 ? ["--checks=-bugprone-suspicious-include"] : [];
      await check("clang-tidy-22", ["--quiet", ...checks, file, "--", ...flagsFor(file), ...includes]);
    }
  }),
);
