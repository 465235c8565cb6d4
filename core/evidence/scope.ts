// What a run looked at, and whether one scope is at least as wide as another.
import { KIND_NAMES } from "../schema/kinds";
import { type Nature, needsOf } from "./needs";

export interface Scope {
  target: string;
  /** The name that the target had by default in the first release. */
  formerTarget: string | null;
  /** The program's path, where the target is named after it. */
  program: string | null;
  tool: string | null;
  gpu: string | null;
  settings: Record<string, string>;
  /** The flags and variables that left something out. Null for a run of the first release, which recorded none. */
  narrowing: Record<string, string> | null;
  filtered: boolean;
}

/** `program` for a run of this command. A name that a person chose stands for whatever they run under it. */
export function programOf(target: string, command: string | undefined, directory: string | null): string | null {
  if (!command || !target.includes(command.slice(command.lastIndexOf("/") + 1))) return null;
  const parts: string[] = [];
  for (const part of (command.startsWith("/") ? command : `${directory ?? "."}/${command}`).split("/")) {
    if (part === ".." && parts.length > 0) parts.pop();
    else if (part !== ".") parts.push(part);
  }
  // A program that is looked up on PATH, such as python, is the same from any folder.
  return command.includes("/") ? parts.join("/") : null;
}

/** An absolute path starts with a workspace, which differs from one runner to the next. */
function isSameProgram(a: string | null, b: string | null): boolean {
  if (a === null || b === null || a === b) return true;
  const end = (path: string): string => path.split("/").slice(-2).join("/");
  return (a.startsWith("/") || b.startsWith("/")) && end(a) === end(b);
}

/** The first release named `fft/tests` and `blas/tests` alike, so its sightings are told apart by their programs. */
export function isSameTarget(check: Scope, seen: Scope): boolean {
  if (seen.narrowing !== null) return check.target === seen.target;
  return (
    (check.target === seen.target || check.formerTarget === seen.target) && isSameProgram(check.program, seen.program)
  );
}

/** Where the first release kept the narrowing variables that it knew. It kept flags under their own names. */
const FORMER_SETTINGS: Record<string, string> = {
  CUSAN_KERNELS: "kernels",
  CUSAN_KERNELS_INCLUDE: "kernelsInclude",
  CUSAN_KERNELS_EXCLUDE: "kernelsExclude",
};

function wasNarrowedBy(seen: Scope, name: string, value: string): boolean {
  if (seen.narrowing) return seen.narrowing[name] === value;
  const setting = seen.settings[FORMER_SETTINGS[name] ?? name.replace(/^--/, "")];
  // It kept a suppression file's path, where a run now has the file's hash.
  return name === "--suppressions" ? setting !== undefined : setting === value;
}

/** Whether `check` left out nothing that `seen` took in. A filter that does not say what it is may hide anything. */
function leavesNothingOut(check: Scope, seen: Scope): boolean {
  const entries = Object.entries(check.narrowing ?? {});
  return entries.length === 0 ? !check.filtered : entries.every(([name, value]) => wasNarrowedBy(seen, name, value));
}

/** Whether a whole run of `check` would show what a run of `seen` showed. Any GPU answers for an unknown one. */
export function covers(check: Scope, seen: Scope, nature: Nature): boolean {
  if (check.tool === null || check.tool !== seen.tool || !isSameTarget(check, seen)) return false;
  if (seen.gpu !== null && check.gpu !== seen.gpu) return false;
  if (!leavesNothingOut(check, seen)) return false;
  return needsOf(seen, nature).every(({ setting, accepts }) => accepts(check.settings[setting] ?? ""));
}

/** Whether `check` would show every kind of bug that `other` could. */
export function isAsWide(check: Scope, other: Scope): boolean {
  const natures = KIND_NAMES.map((kind) => ({ kind, hostEnd: true }));
  const own = natures.filter((nature) => covers({ ...other, filtered: false }, other, nature));
  return own.every((nature) => covers(check, other, nature));
}
