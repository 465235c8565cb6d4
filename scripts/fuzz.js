// npm run fuzz -- [TARGET…] [--seconds N] [--seed N] [--replay RECIPE]: see CONTRIBUTING.md.
import { mkdirSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { execa } from "execa";
import { ROOT } from "./steps.js";

/** @type {Record<string, number>} Seconds for each target. */
const TURNS = { text: 600, xml: 600, tsan: 600, guests: 600, records: 600, suppressions: 120 };
/** An input that takes this long counts as a hang. */
const WATCHDOG_MS = 60_000;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { seconds: { type: "string" }, seed: { type: "string", default: "1" }, replay: { type: "string" } },
});
const names = positionals.length > 0 ? positionals : Object.keys(TURNS);
if (names.some((name) => !Object.hasOwn(TURNS, name)) || !/^[1-9]\d*$/.test(options.seconds ?? "1")) {
  console.error(`Usage: npm run fuzz -- [${Object.keys(TURNS).join("|")}]… [--seconds N] [--seed N] [--replay RECIPE]`);
  process.exit(2);
}

/** @param {string} name */
async function fuzz(name) {
  const folder = join(ROOT, "build", "fuzz", name);
  mkdirSync(folder, { recursive: true });
  await build({
    absWorkingDir: ROOT,
    entryPoints: ["test/fuzz/campaign.ts", "test/fuzz/targets.ts"],
    outdir: folder,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    platform: "node",
    format: "esm",
    alias: { "@": ROOT },
    // Only our own blocks count as coverage.
    external: ["zod", "saxes", "yaml"],
  });
  const recipe = join(folder, "last.recipe");
  const turn = [
    name,
    options.seed,
    `${options.seconds ?? TURNS[name]}`,
    ...(options.replay ? [resolve(options.replay)] : []),
  ];
  const started = Date.now();
  const child = execa(process.execPath, [join(folder, "campaign.mjs"), ...turn], {
    cwd: ROOT,
    stderr: "inherit",
    reject: false,
  });
  const watchdog = setInterval(() => {
    const saved = statSync(recipe, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - Math.max(started, saved) > WATCHDOG_MS) child.kill("SIGKILL");
  }, 1000);
  const { failed, signal, stdout } = await child.finally(() => clearInterval(watchdog));
  if (!failed) return stdout;
  process.exitCode = 1;
  const ending = stdout || `${signal === "SIGKILL" ? "hung" : "crashed"} on last.recipe`;
  return `${ending}. The inputs are in ${relative(ROOT, folder)}`;
}

for (const name of names) console.log(`${name}: ${await fuzz(name)}`);
