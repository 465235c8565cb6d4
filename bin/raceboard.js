#!/usr/bin/env node
// Runs the bundle of scripts/build-agent.js.
if (typeof process.getBuiltinModule !== "function") {
  console.error(`raceboard needs Node 20 from 20.19, or Node 22.3 or later. This is Node ${process.versions.node}.`);
  process.exit(2);
}

const main = new URL("../dist/agent/main.js", import.meta.url);
if (!process.getBuiltinModule("node:fs").existsSync(main)) {
  console.error("raceboard is not built yet. Run: npm ci && npm run build");
  process.exit(2);
}
await import(main.href);
