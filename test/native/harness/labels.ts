import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { packageRoot } from "@/agent/shared/paths";
import { mpirun } from "./mpi";

export const PROGRAMS = join(packageRoot(), "test", "programs");

export type Place = "gpu" | "stand-in";
export type Variant = "racy" | "fixed";
export type Program = ReturnType<typeof readProgram>;

/** test/programs/README.md explains the labels. */
export function readProgram(name: string) {
  const [extension, comment] = name.startsWith("python/") ? ["py", "#"] : ["cu", "//"];
  const source = join(PROGRAMS, `${name}.${extension}`);
  const lines = readFileSync(source, "utf8").split("\n");
  const label = (key: string) =>
    lines.filter((line) => line.startsWith(`${comment} ${key}: `)).flatMap((line) => line.trim().split(/\s+/).slice(2));
  const kinds = label("EXPECT");
  const racyLines = lines.flatMap((line, index) => (line.endsWith(`${comment} RACE`) ? [index + 1] : []));
  const ranks = Number(label("RANKS")[0] ?? 0);
  const clean = kinds[0] === "none";
  if (kinds.length === 0 || clean !== (racyLines.length === 0)) {
    throw new Error(`${source} needs "// EXPECT: KIND" with "// RACE" lines, or "// EXPECT: none" with none`);
  }
  return {
    name,
    source,
    kinds,
    racyLines,
    variants: (clean ? ["fixed"] : ["racy", "fixed"]) as Variant[],
    host: label("HOST")[0],
    unproved: label("UNPROVED"),
    hint: label("HINT").join(" "),
    flags: label("FLAGS"),
    units: label("WITH").map((file) => join(dirname(source), file)),
    wrapper: label("WRAPPER")[0] ?? (ranks > 0 ? "cusan-mpicc" : "cusan-clang++"),
    ranks,
    launcher: [...(ranks > 0 ? mpirun(ranks) : []), ...label("LAUNCHER")],
    only: label("ONLY")[0],
  };
}

/** CUSAN_PROGRAMS, a regular expression, chooses some by name. */
function programsIn(paths: RegExp) {
  return readdirSync(PROGRAMS, { recursive: true, encoding: "utf8" })
    .filter((path) => paths.test(path) && new RegExp(process.env.CUSAN_PROGRAMS ?? "").test(path))
    .filter((path) => path.endsWith(".cu") || readFileSync(join(PROGRAMS, path), "utf8").includes("\n# EXPECT: "))
    .sort()
    .map((path) => readProgram(path.replace(/\.\w+$/, "")));
}

export const programsFor = (place: Place) =>
  programsIn(/^(?!python\/).*\.cu$/).filter(({ only }) => (only ?? place) === place);

export const pythonPrograms = () => programsIn(/^python\/[^/]*\.py$/);
export const correctPrograms = () => programsIn(/^python\/correct\/.*\.py$/);
