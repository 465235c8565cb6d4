// Follows the Dockerfile with no Docker: each stage's file system is a folder, and its commands run on this machine.
import { mkdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { ROOT } from "../support/board";

export interface Stage {
  root: string;
  workdir: string;
  /** The instructions that only describe the image, such as USER and CMD. */
  settings: Record<string, string>;
}

const DESCRIBING = ["USER", "EXPOSE", "HEALTHCHECK", "ENTRYPOINT", "CMD"];

const linesOf = (name: string) =>
  readFileSync(join(ROOT, name), "utf8")
    .replaceAll("\\\n", " ")
    .split("\n")
    .filter((line) => line && !line.startsWith("#"));

/** Each stage's instructions, from its FROM on. */
export function readStages() {
  const stages: [string, string][][] = [];
  for (const line of linesOf("Dockerfile")) {
    const [, name, rest] = /^(\w+) +(.*)/.exec(line)!;
    if (name === "FROM") stages.push([]);
    stages.at(-1)!.push([name, rest]);
  }
  return stages;
}

/** Copies what .dockerignore lets through. It knows that file's form: all is left out, some let in, some left out again. */
export async function makeContext(folder: string) {
  const [all, ...rules] = linesOf(".dockerignore");
  if (all !== "*") throw new Error(".dockerignore does not start by leaving out everything");
  mkdirSync(folder);
  for (const rule of rules) {
    if (rule.startsWith("!")) await execa("cp", ["-a", join(ROOT, rule.slice(1)), folder]);
    else await execa("rm", ["-rf", join(folder, rule)]);
  }
  return folder;
}

/** As COPY does: of a folder, its content. Files of an earlier stage are linked where they can be, for speed. */
async function copy(source: string, target: string, mayLink: boolean) {
  mkdirSync(target, { recursive: true });
  const from = statSync(source).isDirectory() ? `${source}/.` : source;
  const link = mayLink && statSync(source).dev === statSync(target).dev;
  await execa("cp", [link ? "-al" : "-a", from, target]);
}

/** @param locate Where a path is, in the context or, with `--from`, in the first stage. */
export async function runStage(
  instructions: [string, string][],
  root: string,
  locate: (path: string, isOfStage: boolean) => string,
) {
  const stage: Stage = { root, workdir: root, settings: {} };
  for (const [name, rest] of instructions) {
    if (name === "FROM") mkdirSync(join(root, "usr/local/bin"), { recursive: true });
    else if (name === "WORKDIR") mkdirSync((stage.workdir = join(root, rest)), { recursive: true });
    else if (name === "RUN") await execa("sh", ["-c", rest], { cwd: stage.workdir, env: { NODE_ENV: undefined } });
    else if (name === "COPY") {
      const isOfStage = rest.startsWith("--from=");
      const paths = rest.split(/ +/).slice(isOfStage ? 1 : 0);
      const target = resolve(stage.workdir, paths.pop()!);
      for (const path of paths) await copy(locate(path, isOfStage), target, isOfStage);
    } else if (DESCRIBING.includes(name)) stage.settings[name] = rest;
    else throw new Error(`this stand-in for Docker does not know ${name}`);
  }
  return stage;
}

/** The JSON array at the end of an instruction. */
export const commandOf = (text: string): string[] => JSON.parse(text.slice(text.indexOf("[")));
