import { join } from "node:path";
import { expect, test } from "vitest";
import { groupSites } from "@/core/identity/bugs";
import { logOf } from "../core/logs";
import { gpuNode } from "./support/node";

const CODE = "void step() {\n  run(a);\n  run(b);\n}\n";

const fault = (device: string, ...host: string[]) => [
  "Invalid __global__ write of size 4 bytes",
  `    at step(int *)+0x80 in ${device}`,
  "    by thread (0,0,0) in block (0,0,0)",
  "    Access to 0x7f000 is out of bounds",
  "    Saved host backtrace up to driver entry point at kernel launch time",
  ...host.map((place) => `        Host Frame: run in ${place} [0x93a8] in app`),
  "",
];

function checkout(...paths: string[]) {
  const node = gpuNode();
  for (const path of paths) node.write(path, CODE);
  node.commit();
  async function bugsOf(reports: string[][], ...flags: string[]) {
    await node.raceboard(["import", "-", ...flags], { input: logOf(...reports) });
    const { sites, snippets } = node.lastRun();
    return groupSites(sites, snippets);
  }
  const placesOf = async (reports: string[][]) =>
    (await bugsOf(reports)).map(({ location }) => `${location.file}:${location.line}`);
  return { node, bugsOf, placesOf, at: (place: string) => join(node.cwd, place) };
}

test("the checkout says whose code a frame is, whatever its names say", async () => {
  const { node, placesOf, at } = checkout("src/app.cu", "cub/cub/block/scan.cuh", "third_party/fast/k.cuh");
  node.write(".gitignore", "gen/");
  node.write("gen/made.cu", CODE);
  const app = at("src/app.cu");
  const behindLauncher = (line) => fault("/usr/include/sdk/k.cuh:9", "/sdk/launch.cpp:5", `${app}:${line}`);
  const reports = [
    behindLauncher(2),
    behindLauncher(3),
    fault("/sdk/unknown.cuh:9", `${app}:1`),
    fault(at("third_party/fast/k.cuh:2"), `${app}:4`),
    fault(at("cub/cub/block/scan.cuh:2"), `${app}:2`),
    fault(at("gen/made.cu:2"), `${app}:2`),
    fault("/another/project/k.cu:7", "/another/project/main.cu:9"),
  ];
  expect(await placesOf(reports)).toEqual([
    ...[2, 3, 1, 4].map((line) => `src/app.cu:${line}`),
    "cub/cub/block/scan.cuh:2",
    at("gen/made.cu:2"),
    "/another/project/k.cu:7",
  ]);
});

test("a project's rule comes before the checkout, the longest pattern first", async () => {
  const { node, placesOf, at } = checkout("src/app.cu", "src/gemm/k.cuh", "src/gemm/ours.cuh");
  node.write(".raceboard-code.yaml", "own: [site-packages/acme/, src/gemm/ours.cuh]\nlibrary: [src/gemm/]\n");
  const installed = "/venv/site-packages/acme/op.py:7";
  const kernels = [installed, at("src/gemm/k.cuh:2"), at("src/gemm/ours.cuh:2")];
  expect(await placesOf(kernels.map((kernel) => fault(kernel, at("src/app.cu:3"))))).toEqual([
    installed,
    "src/app.cu:3",
    "src/gemm/ours.cuh:2",
  ]);
});

test("a rule that cannot be read stops the job before its program runs", async () => {
  const { node } = checkout("src/app.cu");
  node.write(".raceboard-code.yaml", "ours: [src/]\n");
  const { exitCode, all } = await node.raceboard(["run", "--", "sh", "-c", "echo started"]);
  expect([exitCode, all]).toEqual([2, expect.stringMatching(/^(?!.*started).*\.raceboard-code\.yaml.*"ours"/s)]);
});

test("a run with no source still says where in the checkout its files are", async () => {
  const { bugsOf, at } = checkout("fft/k.cu");
  const [bug] = await bugsOf([fault(at("fft/k.cu:2"))], "--no-source");
  expect(bug.anchor.ends).toEqual([[{ file: at("fft/k.cu"), path: "fft/k.cu", line: 2 }]]);
});

test("a bug's line is counted through the checkout, so that a copy is not taken for a rename", async () => {
  const { node, bugsOf, at } = checkout("a.cu", "lib/b.cuh", "notes.py");
  node.write("a.cu", CODE.replace("run(b)", "run(c)"));
  const bugs = await bugsOf([fault(at("a.cu:2")), fault(at("a.cu:3"))]);
  expect(bugs.map(({ anchor }) => anchor.ends[0][0].source.copies)).toEqual([2, undefined]);
});
