import { createHash } from "node:crypto";
import { STEP_BYTES } from "./recipe";

/** The steps that choose the fixture and the pumps, which every recipe has. */
const FIXED_BYTES = 3 * STEP_BYTES;
const LONGEST_RECIPE = 24 * STEP_BYTES;

/** Makes recipes from a seed: new ones, and variations of those that were worth keeping. */
export class Mutator {
  readonly corpus: Buffer[] = [];
  private made = 0;

  constructor(private readonly seed: string) {}

  next(): Buffer {
    const random = createHash("shake256", { outputLength: 128 }).update(`${this.seed} ${this.made++}`).digest();
    const [dice, fresh] = [random.subarray(0, 8), random.subarray(8)];
    const newSteps = fresh.subarray(FIXED_BYTES, FIXED_BYTES + STEP_BYTES * (1 + (dice[1] % 6)));
    if (this.corpus.length === 0 || dice[0] < 64) return fresh.subarray(0, FIXED_BYTES + newSteps.length);

    const parent = this.corpus[dice.readUInt16LE(2) % this.corpus.length];
    const recipe = Buffer.concat([parent.subarray(0, LONGEST_RECIPE - newSteps.length), newSteps]);
    // The fixture stays, with other chunks, another encoding and other pumps.
    fresh.copy(recipe, 1, 1, FIXED_BYTES);
    if (dice[4] < 128) recipe[FIXED_BYTES + (dice[5] % (recipe.length - FIXED_BYTES))] = dice[6];
    return recipe;
  }
}
