// Shared by the scripts that run before anything is installed, so it imports nothing but Node.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

export const ROOT = join(import.meta.dirname, "..");

/**
 * Runs a command in the checkout, with no tool phoning home. If it fails, this process ends likewise.
 * @param {string[]} command
 * @param {Record<string, string>} env
 */
export function run([program = "", ...args], env = {}) {
  const { status, error } = spawnSync(program, args, {
    cwd: ROOT,
    stdio: "inherit",
    env: { ...process.env, NEXT_TELEMETRY_DISABLED: "1", CHECKPOINT_DISABLE: "1", ...env },
  });
  if (status === 0) return;
  console.error(`Failed: ${[program, ...args].join(" ")}${error ? ` (${error.message})` : ""}`);
  process.exit(status ?? 1);
}

/**
 * Tells whether a build's output is of today's sources. It goes by content, as git does not keep times.
 * @param {string} stamp A file among the output, which goes when the output does.
 * @param {string[]} sources Files and folders.
 */
export function freshness(stamp, sources) {
  const path = join(ROOT, stamp);
  const hash = createHash("sha256");
  for (const file of sources.flatMap((source) => filesIn(join(ROOT, source)))) {
    hash.update(`${relative(ROOT, file)}\0`).update(readFileSync(file));
  }
  const digest = hash.digest("hex");
  return {
    isFresh: existsSync(path) && readFileSync(path, "utf8") === digest,
    forget: () => rmSync(path, { force: true }),
    record() {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, digest);
    },
  };
}

/**
 * @param {string} path
 * @returns {string[]}
 */
function filesIn(path) {
  if (!existsSync(path)) return [];
  if (!statSync(path).isDirectory()) return [path];
  const names = readdirSync(path).filter((name) => name !== "generated");
  return names.sort().flatMap((name) => filesIn(join(path, name)));
}

/** The freshness of the board's pages. */
export function pagesFreshness() {
  const sources = [
    "app",
    "core",
    "prisma",
    "next.config.js",
    "instrumentation-client.ts",
    "tsconfig.json",
    "package-lock.json",
  ];
  return freshness(join(process.env.NEXT_DIST_DIR || ".next", "sources.sha256"), sources);
}
