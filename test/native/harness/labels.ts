import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { packageRoot } from "@/agent/paths";
import { mpirun } from "./mpi";

export const PROGRAMS = join(packageRoot(), "test", "programs");

export type Place = "gpu" | "stand-in";
export type Variant = "racy" | "fixed";
export type Program = ReturnType<typeof readProgram> & {
  /** Which of several ways to run it this is. */
  mode?: string;
};

/** test/programs/README.md explains the labels. */
export function readProgram(name: string) {
  const source = join(PROGRAMS, `${name}.cu`);
  const lines = readFileSync(source, "utf8").split("\n");
  const label = (key: string) =>
    lines.filter((line) => line.startsWith(`// ${key}: `)).flatMap((line) => line.trim().split(/\s+/).slice(2));
  const kinds = label("EXPECT");
  const racyLines = lines.flatMap((line, index) => (line.endsWith("// RACE") ? [index + 1] : []));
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
    certainty: label("CERTAINTY")[0],
    note: label("NOTE").join(" "),
    flags: label("FLAGS"),
    units: label("WITH").map((file) => join(dirname(source), file)),
    wrapper: label("WRAPPER")[0] ?? (ranks > 0 ? "cusan-mpicc" : "cusan-clang++"),
    ranks,
    launcher: [...(ranks > 0 ? mpirun(ranks) : []), ...label("LAUNCHER")],
    only: label("ONLY")[0],
  };
}

/** CUSAN_PROGRAMS, a regular expression, chooses some by name. */
export function programsFor(place: Place) {
  return readdirSync(PROGRAMS, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".cu") && !path.startsWith("python/") && new RegExp(process.env.CUSAN_PROGRAMS ?? "").test(path))
    .sort()
    .map((path) => readProgram(path.slice(0, -".cu".length)))
    .filter(({ only }) => (only ?? place) === place);
}
