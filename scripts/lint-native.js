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

/**
 * Makes the precompiled headers that these files' commands load.
 * @param {{ file: string, command: string, directory: string }[]} entries CMake's compile commands.
 * @param {string[]} files
 */
async function precompile(entries, files) {
  const wanted = entries.filter(({ file }) => files.some((each) => join(root, each) === file));
  for (const { file, command, directory } of entries) {
    const isLoaded = file.endsWith("cmake_pch.hxx.cxx") && wanted.some((it) => it.command.includes(dirname(file)));
    if (isLoaded) await execa(command, { shell: true, cwd: directory });
  }
}

/**
 * Gives each file's flags: CMake's for what it builds, and the same headers for the rest.
 * @param {string[]} files
 */
async function configure(files) {
  const build = join(root, "build", "lint");
  const { stdout } = await run("cmake", ["-S", "native", "-B", build]);
  const home = /and CUDA in (.*)/.exec(stdout)?.[1] ?? "";
  // Conda keeps the headers under targets/ alone.
  const cuda = existsSync(join(home, "include", "cuda.h")) ? home : join(home, "targets", "x86_64-linux");
  const commands = readFileSync(join(build, "compile_commands.json"), "utf8");
  await precompile(JSON.parse(commands), files);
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
    "-DNAPI_CPP_EXCEPTIONS",
    ...headers,
  ];
  const cudaFlags = [`--cuda-path=${cuda}`, "--cuda-host-only", "-Wno-unknown-cuda-version"];
  return (/** @type {string} */ file) => {
    if (commands.includes(`"${join(root, file)}"`)) return ["-p", build];
    return [
      "--",
      ...(file.endsWith(".h") ? ["-xc++"] : []),
      ...common,
      ...(file.endsWith(".c") ? [] : ["-std=c++20"]),
      ...(file.endsWith(".cu") ? cudaFlags : []),
    ];
  };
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

// Headers are checked through the files that include them, but for the macros of those that are precompiled. The
// labelled programs have their bugs on purpose.
const tidied = files.filter(
  (file) => file === "native/runtime/precompiled.h" || !/\.(h|cuh)$|^test\/programs\//.test(file),
);
const flagsFor = await configure(tidied);
const queue = tidied.values();
await Promise.all(
  Array.from({ length: availableParallelism() }, async () => {
    for (const file of queue) await check("clang-tidy-22", ["--quiet", file, ...flagsFor(file)]);
  }),
);
