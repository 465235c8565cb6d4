import { cpSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { PREFIX } from "../harness/build";
import { standInEnv } from "../harness/stand-in";
import { detect, scratchFolder } from "../harness/run";

/** A copy of project/ in a folder with a space in its name, and a way to run commands there with CuSan on PATH. */
export function workspace(prefix = PREFIX, env: Record<string, string> = {}) {
  const folder = join(scratchFolder(), "my project");
  cpSync(join(import.meta.dirname, "project"), folder, { recursive: true });
  const PATH = join(prefix, "bin") + delimiter + process.env.PATH;
  // A compiler cache would answer for the wrapper.
  return { folder, run: execa({ cwd: folder, env: { PATH, CCACHE_DISABLE: "1", ...env } }) };
}

/** The project's race is found, between the right lines, and is gone once the program waits. */
/** With relocatable code a callee in another file may name any variable, and the stand-in watches nothing. */
export const PARTLY_CHECKED = [expect.stringContaining("kernel solve was not checked")];

export async function expectRaceFound(program: string, env?: Record<string, string>, notes: unknown[] = []) {
  env ??= await standInEnv();
  const racy = await detect([program], env);
  expect(racy.reasons, racy.output).toEqual([]);
  expect(racy.sites, racy.output).toHaveLength(1);
  expect(racy.output).toMatch(/main\.cpp:19[^]*kernel solve, argument 1[^]*solver\.cu:11/);
  const fixed = await detect([program, "wait"], env);
  expect([...fixed.sites, ...fixed.reasons], fixed.output).toEqual([]);
  expect(fixed.notes, fixed.output).toEqual(notes);
}
