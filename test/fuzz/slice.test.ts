import { expect, test } from "vitest";
import { checkGrowth, checkReading } from "./checks";
import { Mutator } from "./mutator";
import { Recipe } from "./recipe";
import { seedsOf } from "./seeds";
import { TARGETS, type TargetName } from "./targets";

test.each(Object.keys(TARGETS) as TargetName[])("a slice of the fuzzing of %s finds nothing", async (name) => {
  const [seeds, mutator] = [await seedsOf(name), new Mutator(`${name} slice`)];
  for (let i = 0; i < 100; i++) {
    const bytes = mutator.next();
    mutator.corpus.push(bytes);
    await checkReading(TARGETS[name], new Recipe(bytes, seeds));
  }
});

test("the fuzzer notices a reader that depends on its chunks", async () => {
  const recipe = new Recipe(Buffer.from([0, 31]), await seedsOf("tsan"));
  await expect(checkReading(async (chunks) => ({ chunks: chunks.length }), recipe)).rejects.toThrow("differs");
});

test("the fuzzer notices quadratic time", async () => {
  async function quadratic([bytes]: Uint8Array[]) {
    const start = process.cpuUsage();
    const spent = () => Object.values(process.cpuUsage(start)).reduce((user, system) => user + system);
    while (spent() < (bytes.length / 400) ** 2);
    return {};
  }
  const pumped = (length: number) => Buffer.alloc(length);
  await expect(checkGrowth(quadratic, { pumped })).rejects.toThrow("grows faster");
});
