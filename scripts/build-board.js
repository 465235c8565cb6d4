// Builds the board: its server into dist/board, and its pages and routes into .next.
import { resolve } from "node:path";
import { pagesFreshness, ROOT, run } from "./steps.js";
import { unlinkExternals } from "./unlink-externals.js";

const pages = pagesFreshness();
pages.forget();
await import("./build-server.js");
run([process.execPath, "node_modules/next/dist/bin/next", "build"], { NODE_ENV: "production" });
const dist = resolve(ROOT, process.env.NEXT_DIST_DIR || ".next");
unlinkExternals(dist);
pages.record();
