import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * Tells V8 to compile the pages' scripts as they load, off the main thread, and to cache all of that. Otherwise each
 * function is compiled when hydration first calls it, on every load.
 * @param {string} dist Next's output.
 */
export function hintCompile(dist) {
  const chunks = join(dist, "static", "chunks");
  for (const name of readdirSync(chunks).filter((name) => name.endsWith(".js"))) {
    const path = join(chunks, name);
    writeFileSync(path, `//# allFunctionsCalledOnLoad\n${readFileSync(path, "utf8")}`);
  }
}
