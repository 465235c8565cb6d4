// npm run dev -- [--data DIR] [--port 3000]: the board, with pages that compile as they are edited.
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import "./build-server.js";
import { ROOT } from "./steps.js";

const { values } = parseArgs({
  options: {
    data: { type: "string", default: join(ROOT, "build", "dev-data") },
    port: { type: "string", default: "3000" },
  },
});

/** @type {import("../core/schema/board-server").BoardModule} */
const { runBoard } = await import(pathToFileURL(join(ROOT, "dist", "board", "main.js")).href);
await runBoard({
  root: ROOT,
  data: resolve(values.data),
  host: "127.0.0.1",
  port: Number(values.port),
  dev: true,
  onReady: ({ url, signInUrl, localToken }) =>
    console.log(`Sign in: ${signInUrl}\nFor agents: export RACEBOARD_URL=${url} RACEBOARD_TOKEN=${localToken}`),
});
// Next's file watchers would keep the process alive.
process.exit();
