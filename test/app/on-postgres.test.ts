// Runs again, on PostgreSQL, each file below this folder whose boards have not been given a database.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect } from "vitest";
import { defaultDatabase } from "../support/board";
import { describeWith } from "../support/needs";
import { type Postgres, startPostgres } from "../support/postgres";

/** A file that is about the embedded database alone says so with `DATABASE_URL: ""`. */
const CHOOSES_ITS_DATABASE = /support\/postgres"|DATABASE_URL/;

const files = readdirSync(import.meta.dirname, { recursive: true, encoding: "utf8" }).filter((name) => {
  const text = name.endsWith(".test.ts") ? readFileSync(join(import.meta.dirname, name), "utf8") : "";
  return /\b(start|share)Board\(/.test(text) && !CHOOSES_ITS_DATABASE.test(text);
});

describeWith(["PostgreSQL"], "on PostgreSQL", () => {
  let postgres: Postgres;
  const databases = new Map<string, string>();
  beforeAll(async () => {
    postgres = await startPostgres();
    defaultDatabase.urlFor = async (home) => {
      if (!databases.has(home)) databases.set(home, await postgres.createDatabase());
      return databases.get(home)!;
    };
  });
  afterAll(async () => {
    await postgres?.stop();
    expect(databases.size).toBeGreaterThan(0);
  });

  for (const name of files.sort()) describe(name, () => import(join(import.meta.dirname, name)));
});
