#!/usr/bin/env node
// Runs the bundle of scripts/build-agent.js, from its bytecode if that was made by this version of Node.
if (typeof process.getBuiltinModule !== "function") {
  console.error(`raceboard needs Node 20 from 20.19, or Node 22.3 or later. This is Node ${process.versions.node}.`);
  process.exit(2);
}

// An `import` of node:fs would load Node's streams and promises too, which costs milliseconds.
const { existsSync, readFileSync } = process.getBuiltinModule("node:fs");
const { createRequire } = process.getBuiltinModule("node:module");
const { Script } = process.getBuiltinModule("node:vm");

const folder = `${import.meta.dirname}/../dist/agent`;
if (!existsSync(`${folder}/main.js`)) {
  console.error("raceboard is not built yet. Run: npm ci && npm run build");
  process.exit(2);
}

export const cache = `${folder}/main.${process.version}-${process.arch}.cache`;
export const script = new Script(readFileSync(`${folder}/main.js`, "latin1"), {
  filename: "raceboard/dist/agent/main.js",
  cachedData: existsSync(cache) ? readFileSync(cache) : undefined,
});
script.runInThisContext()(createRequire(import.meta.url), import.meta, (/** @type {string} */ url) => import(url));
