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

const PUMPED_CHARS = 20_000;
const GROWTH = 8;
/** Midway between linear growth, 8, and quadratic, 64: a busy machine can double either time. */
const MOST_TIME_GROWTH = 22;
/** At the larger size, work that is quadratic in it takes far longer than this. */
const TOO_QUICK_TO_MATTER_MS = 100;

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
    after = Math.min(after, await cpuMs(target, large));
    if (after < TOO_QUICK_TO_MATTER_MS) return false;
    before = Math.min(before, await cpuMs(target, small), await cpuMs(target, small));
    if (after < before * MOST_TIME_GROWTH) return false;
  }
  return true;
}

/** Fails if CPU time grows faster than the input. */
export async function checkGrowth(target: Target, recipe: Pick<Recipe, "pumped">) {
  const large = recipe.pumped(PUMPED_CHARS * GROWTH);
  if (!(await growsFaster(target, recipe.pumped(PUMPED_CHARS), large))) return;
  // The larger input may only have crossed a threshold, past which the time is linear again.
  const [before, after] = [await cpuMs(target, large), await cpuMs(target, recipe.pumped(PUMPED_CHARS * GROWTH * 4))];
  assert.ok(after < before * 8, "the time grows faster than the input");
}
