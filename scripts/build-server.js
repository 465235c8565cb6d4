// Generates the database client, and bundles the board's start-up and its threads into dist/board.
import { build } from "esbuild";
import { ROOT, run } from "./steps.js";

run([process.execPath, "node_modules/prisma/build/index.js", "generate", "--no-hints"], {
  PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
});

await build({
  absWorkingDir: ROOT,
  entryPoints: {
    main: "app/_server/start/main.ts",
    worker: "app/_server/db/embedded/worker.ts",
    reader: "app/_server/ingest/thread/worker.ts",
  },
  outdir: "dist/board",
  bundle: true,
  // Pages load pg and Prisma from node_modules, and objects pass between the two.
  packages: "external",
  format: "esm",
  platform: "node",
  target: "node20",
  logLevel: "warning",
});
