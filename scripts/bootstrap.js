// Brings a checkout to where it can run, doing only what is not done. It imports nothing that needs installing.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { freshness, pagesFreshness, ROOT, run } from "./steps.js";

const readJson = (/** @type {string} */ path) => JSON.parse(readFileSync(join(ROOT, path), "utf8"));

/** Whether node_modules holds what the lock file lists. npm writes its own record last, once an install is whole. */
function isInstalled() {
  const record = "node_modules/.package-lock.json";
  if (!existsSync(join(ROOT, record))) return false;
  const installed = readJson(record).packages;
  return Object.entries(readJson("package-lock.json").packages).every(
    ([path, { version, optional }]) => path === "" || optional || installed[path]?.version === version,
  );
}

/**
 * @param {string} name
 * @param {string} folder Its output's, under dist/.
 * @param {string[]} sources
 */
function buildIfStale(name, folder, sources) {
  const script = `scripts/build-${name}.js`;
  const output = freshness(`dist/${folder}/sources.sha256`, [...sources, script, "package-lock.json"]);
  if (output.isFresh) return;
  console.log(`Building the ${name}…`);
  output.forget();
  run([process.execPath, script]);
  // With no compiler the addon's build leaves nothing, and is worth trying again next time.
  if (existsSync(join(ROOT, "dist", folder))) output.record();
}

export function bootstrap({ addon = true, board = true } = {}) {
  if (!isInstalled()) {
    console.log("Installing dependencies…");
    // NODE_ENV=production would leave out the build's tools. No package needs its install script, and Prisma's
    // would download an engine from outside npm.
    run(["npm", "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]);
  }
  buildIfStale("agent", "agent", ["agent", "core", "package.json"]);
  if (addon) buildIfStale("addon", "addon", ["native"]);
  const serverIsBuilt = ["dist/board", "app/_server/platform/db/generated"].every((path) =>
    existsSync(join(ROOT, path)),
  );
  if (board && (!serverIsBuilt || !pagesFreshness().isFresh)) {
    console.log("Building the board…");
    run([process.execPath, "scripts/build-board.js"]);
  }
}
