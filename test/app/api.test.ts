// One suite alone: npm test -- test/app/api.test.ts -t "^verdicts"
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect } from "vitest";
import { forges, shareBoard } from "./api/board";

const FOLDER = join(import.meta.dirname, "api");

shareBoard();
afterAll(() => expect(forges.github.faults).toEqual([]));

for (const file of readdirSync(FOLDER).sort()) {
  if (file.endsWith(".suite.ts")) describe(file.replace(".suite.ts", ""), () => import(join(FOLDER, file)));
}
