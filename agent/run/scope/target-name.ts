import { createHash } from "node:crypto";
import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { targetOfLog } from "@/core/runs/imported-log";
import type { Run } from "@/core/schema/upload";
import { shellQuote } from "@/core/base/shell";
import { findExecutable, isRunner, type Variables } from "@/agent/shared/programs";
import { Secrets } from "@/agent/shared/secrets/secrets";
import { isNarrowingVariable } from "./narrowing";
import { filtersInCommand, type Narrowing } from "./test-filters";

const MAX_TARGET = 500;

/** A target's name, and what the board has to know of how it came about. */
export interface Naming extends Pick<Run, "named" | "formerTarget"> {
  name: string;
  /** The test filters among its arguments, where the name does not hold them. */
  filters?: Narrowing;
}

interface Program {
  command: readonly string[];
  cwd: string;
  /** What its list sets for it. */
  env?: Variables;
}

/**
 * The name that a person gave, or else one that tells the program from any other: a clean `blas/tests` must not fix
 * what `fft/tests` found, nor a clean `app --small` what `app --large` did. `root` is the checkout.
 */
export function nameTarget(given: string | undefined, { command, cwd, env = {} }: Program, root: string): Naming {
  const secrets = new Secrets(command, { ...process.env, ...env });
  if (given) return { name: asTarget(secrets.inNames(given)), named: true, filters: filtersInCommand(command, cwd) };

  const [program = "", ...args] = command;
  const path = pathOf(program, cwd, root);
  const variables = Object.entries(env).filter(([name, value]) => value && isNarrowingVariable(name));
  const words = [...variables.map((pair) => pair.join("=")).sort(), path, ...args];
  const folder = relative(root, cwd);
  // `pytest` or `./app input` is another test in each folder. A program that runs in its own has said which.
  const place = folder === "" || folder === dirname(path) ? "" : ` (in ${secrets.inNames(folder)})`;
  const name = asTarget(shellQuote(secrets.inWords(words)) + place);
  const former = asTarget(shellQuote(secrets.inWords([basename(program), ...args])));
  return { name, named: false, formerTarget: former === name ? undefined : former };
}

/**
 * A log's default name has its folder, or a clean `blas/memcheck.log` would fix what `fft/memcheck.log` found. An
 * absolute path out of the checkout is a job's scratch folder as a rule, which the next job does not have.
 */
export function nameLog(file: string, root: string): Naming {
  const secrets = new Secrets();
  const folder = relative(root, realFolder(dirname(resolve(file))));
  const isScratch = isAbsolute(file) && (/^\.\.([\\/]|$)/.test(folder) || isAbsolute(folder));
  const former = targetOfLog(basename(file));
  const named = (name: string): string => asTarget(secrets.inNames(name));
  if (folder === "" || isScratch) return { name: named(former), named: false };
  return { name: named(`${folder.replaceAll(sep, "/")}/${former}`), named: false, formerTarget: named(former) };
}

/** A program's path as it is on every node, as far as that can be: from the checkout, or from the home directory. */
function pathOf(program: string, cwd: string, root: string): string {
  const name = basename(program);
  if (name === program || isRunner(name)) return name;
  const file = join(realFolder(dirname(resolve(cwd, program))), name);
  const within = (folder: string): boolean => !relative(folder, file).startsWith("../");
  if (within(root)) return relative(root, file);
  // It may lead through a link out of the checkout, as to a build on a scratch disk.
  if (!isAbsolute(program) || program.startsWith(`${root}/`)) return relative(root, resolve(cwd, program));
  if (findExecutable(name) === program) return name;
  return within(homedir()) && homedir() !== "/" ? join("$HOME", relative(homedir(), file)) : program;
}

function realFolder(folder: string): string {
  try {
    return realpathSync(folder);
  } catch {
    // The run will say that the program is missing.
    return folder;
  }
}

/** Fits a name into a target's length. The hash keeps long names that differ only at their ends apart. */
export function asTarget(name: string): string {
  if (name.length <= MAX_TARGET) return name;
  const hash = createHash("sha256").update(name).digest("hex").slice(0, 12);
  return `${name.slice(0, MAX_TARGET - hash.length - 1)}…${hash}`;
}
