// Generates the database client, and bundles the board's start-up and its threads into dist/board.
import { build } from "esbuild";
import { ROOT, run } from "./steps.js";
import { zodAsNamespace } from "./zod-as-namespace.js";

run([process.execPath, "node_modules/prisma/build/index.js", "generate", "--no-hints"], {
  PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
});

/** @type {import("esbuild").BuildOptions} */
const common = {
  absWorkingDir: ROOT,
  outdir: "dist/board",
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  logLevel: "warning",
};

await build({
  ...common,
  entryPoints: { main: "app/_server/entry/start/main.ts", worker: "app/_server/platform/db/embedded/worker.ts" },
  // Pages load pg and Prisma from node_modules, and objects pass between the two.
  packages: "external",
});
// An upload waits while its thread starts, and one file loads in a fraction of the time of Zod's hundred.
await build({
  ...common,
  entryPoints: { reader: "app/_server/domains/ingest/thread/worker.ts" },
  plugins: [zodAsNamespace],
  // CommonJS, whose `require` of Node's own modules cannot be bundled.
  external: ["@fastify/busboy"],
});
