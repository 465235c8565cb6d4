// node campaign.mjs TARGET SEED SECONDS [RECIPE]: fuzzes one target. scripts/fuzz.js bundles it and watches over it.
import { ftruncateSync, openSync, readFileSync, writeFileSync, writeSync } from "node:fs";
import { plural } from "@/core/base/words";
import { checkGrowth, checkReading } from "./checks";
import { startCoverage } from "./coverage";
import { Mutator } from "./mutator";
import { Recipe } from "./recipe";
import { seedsOf } from "./seeds";
import type { TargetName } from "./targets";

/** Asking V8 for coverage takes as long as several inputs do, so it is asked after a batch, and then who earned it. */
const BATCH = 32;
/** Pumping takes as long as ten readings or more. */
const PUMPS_A_BATCH = 3;
const MOST_FAILURES = 10;

const [name, seed, seconds, replay] = process.argv.slice(2);
const beside = (file: string) => new URL(file, import.meta.url);
const takeCoverage = await startCoverage(beside("targets.mjs").href);
const target = (await import(beside("targets.mjs").href)).TARGETS[name];
const seeds = await seedsOf(name as TargetName);

const replayed = replay ? readFileSync(replay) : undefined;
let failures = 0;
const lastRecipe = openSync(beside("last.recipe"), "w");

/** The recipe is saved first, since a hang or a lack of memory gives no chance later. */
async function run(check: typeof checkReading, bytes: Buffer) {
  ftruncateSync(lastRecipe, writeSync(lastRecipe, bytes, 0, bytes.length, 0));
  const recipe = new Recipe(bytes, seeds);
  try {
    await check(target, recipe);
  } catch (error) {
    const saved = `failed-${seed}-${++failures}`;
    writeFileSync(beside(`${saved}.recipe`), bytes);
    writeFileSync(beside(`${saved}.input`), check === checkGrowth ? recipe.pumped(300) : recipe.bytes);
    console.error(`${saved}.recipe: ${(error as Error).stack}`);
    process.exitCode = 1;
  }
}

const covered = new Set<string>();

async function coversMore() {
  const before = covered.size;
  for (const block of await takeCoverage()) covered.add(block);
  return covered.size > before;
}

async function runBatch(mutator: Mutator) {
  const batch = Array.from({ length: BATCH }, () => mutator.next());
  for (const bytes of batch) await run(checkReading, bytes);
  const blocks = await takeCoverage();
  for (const bytes of blocks.every((block) => covered.has(block)) ? [] : batch) {
    await run(checkReading, bytes);
    if (await coversMore()) mutator.corpus.push(bytes);
  }
  for (const block of blocks) covered.add(block);
  for (const bytes of batch.slice(0, PUMPS_A_BATCH)) await run(checkGrowth, bytes);
  await coversMore();
}

if (replayed) {
  for (const check of [checkReading, checkGrowth]) await run(check, replayed);
  console.log(plural(failures, "failure"));
} else {
  const mutator = new Mutator(`${name} ${seed}`);
  let batches = 0;
  for (; process.uptime() < Number(seconds) && failures < MOST_FAILURES; batches++) await runBatch(mutator);
  const { user, system } = process.cpuUsage();
  const inputs = `${batches * BATCH} inputs and ${batches * PUMPS_A_BATCH} pumped ones, ${mutator.corpus.length} kept for coverage`;
  console.log(
    `${plural(failures, "failure")} in ${inputs}; ${Math.round(process.uptime())} s (${Math.round((user + system) / 1e6)} s of CPU), seed ${seed}`,
  );
}
