// Bundles the `raceboard` command into dist/agent, which then runs without node_modules.
import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { ROOT } from "./steps.js";
import { zodAsNamespace } from "./zod-as-namespace.js";

const outdir = join(ROOT, "dist", "agent");

rmSync(outdir, { recursive: true, force: true });
await build({
  absWorkingDir: ROOT,
  entryPoints: ["agent/cli/main.ts"],
  outdir,
  bundle: true,
  // A subcommand's modules are read only when it is chosen.
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  plugins: [zodAsNamespace],
  // Some dependencies are CommonJS.
  banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  logLevel: "warning",
});
copyFileSync(join(ROOT, "agent", "run", "suites", "raceboard_pytest.py"), join(outdir, "raceboard_pytest.py"));
