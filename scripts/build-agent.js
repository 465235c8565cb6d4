// Bundles the `raceboard` command into dist/agent, which then runs without node_modules.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { ROOT } from "./steps.js";
import { zodAsNamespace } from "./zod-as-namespace.js";

const folder = join(ROOT, "dist", "agent");

/**
 * So that the launcher need not decode it. Esbuild escapes everything but regular expressions.
 * @param {string} code
 */
const toAscii = (code) =>
  code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** The command as one function, which bin/raceboard.js calls. A module that is imported on demand runs only then. */
async function bundle() {
  const { outputFiles } = await build({
    absWorkingDir: ROOT,
    entryPoints: ["agent/main.ts"],
    bundle: true,
    write: false,
    format: "cjs",
    platform: "node",
    target: "node20",
    // Names stay, for stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    plugins: [zodAsNamespace],
    define: { "import.meta": "importMeta" },
    logLevel: "warning",
  });
  // A script that comes from V8's cache has no module loader, so the launcher lends its own.
  const code = outputFiles.map(({ text }) => text.replace(/(?<![\w$.])import\(/g, "importModule(")).join("");
  return `(function (require, importMeta, importModule) {"use strict";\n${toAscii(code)}})`;
}

/** Runs typical commands, each of which adds what V8 compiled for it to the cache that later starts read. */
function warmCache() {
  const home = mkdtempSync(join(tmpdir(), "raceboard-warm-"));
  const log = join(ROOT, "samples", "logs", "memcheck-overrun.log");
  for (const command of [["--help"], ["parse", log], ["import", "--project", "warm", log]]) {
    // With a home of its own and no variables, it finds no board.
    spawnSync(process.execPath, [join(ROOT, "scripts", "warm-agent.js"), ...command], {
      cwd: home,
      env: { HOME: home, NODE_ENV: "production" },
    });
  }
  rmSync(home, { recursive: true });
}

const source = await bundle();
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
writeFileSync(join(folder, "main.js"), source);
warmCache();
