import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

/** The folder that Raceboard is installed in, whether this runs from source or from the bundle. */
export function packageRoot(): string {
  let folder = import.meta.dirname;
  while (!existsSync(join(folder, "bin", "raceboard.js"))) {
    if (folder === dirname(folder)) throw new Error(`no Raceboard installation above ${import.meta.dirname}`);
    folder = dirname(folder);
  }
  return folder;
}

export const NOT_IN_THE_ARCHIVE = "is not in the agent's archive: install the whole package for this command";

/** This user's own files: the spool, the local board's address and, by default, its data. */
export function stateDirectory(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "raceboard");
}
