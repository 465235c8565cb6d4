import assert from "node:assert/strict";
import { isUtf8 } from "node:buffer";
import type { Recipe } from "./recipe";
import type { Target } from "./targets";

/** Nothing throws, and neither the chunks nor the shortcuts for repeats change what is read. */
export async function checkReading(target: Target, recipe: Recipe) {
  const { bytes } = recipe;
  const [whole, chunked] = [await target([bytes], false), await target(recipe.chunksOf(bytes), true)];
  // How much of a cut gzip file comes out, and which encoding half a line is in, do depend on the chunks.
  if (isUtf8(bytes)) assert.deepEqual(chunked, whole, "read in chunks, with every report parsed, it differs");
}

const PUMPED_CHARS = 40_000;
const GROWTH = 4;
/** Between linear growth, 4, and quadratic, 16. */
const MOST_TIME_GROWTH = 9;
/** At the smaller size, work that is quadratic in it takes far longer than this. */
const TOO_QUICK_TO_MATTER_MS = 15;

async function cpuMs(target: Target, input: Buffer) {
  const start = process.cpuUsage();
  await target([input], false);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

/** Compiling and garbage collection only ever add time, so growth counts only if it shows in every try. */
async function growsFaster(target: Target, small: Buffer, large: Buffer) {
  let [before, after] = [Infinity, Infinity];
  for (let tries = 0; tries < 3; tries++) {
    before = Math.min(before, await cpuMs(target, small));
    if (before < TOO_QUICK_TO_MATTER_MS) return false;
    after = Math.min(after, await cpuMs(target, large));
    if (after < before * MOST_TIME_GROWTH) return false;
  }
  return true;
}

/** Fails if CPU time grows faster than the input. */
export async function checkGrowth(target: Target, recipe: Pick<Recipe, "pumped">) {
  const superlinear = await growsFaster(target, recipe.pumped(PUMPED_CHARS), recipe.pumped(PUMPED_CHARS * GROWTH));
  assert.ok(!superlinear, "the time grows faster than the input");
}
