// Is `raceboard ARGS`, and then saves the bytecode of every function that has run so far.
import { renameSync, writeFileSync } from "node:fs";
import { cache, script } from "../bin/raceboard.js";

process.on("exit", () => {
  // V8 trusts a cache, so none may ever be half written.
  writeFileSync(`${cache}.part`, script.createCachedData());
  renameSync(`${cache}.part`, cache);
});
