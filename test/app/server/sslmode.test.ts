import { Client } from "pg";
import { expect, test } from "vitest";
import { asPsqlReads } from "@/app/_server/platform/db/postgres";

test("sslmode=require encrypts without checking the certificate, and verify-full checks it", () => {
  const sslOf = (query: string) => new Client(asPsqlReads(`postgresql://board@db.test/board${query}`)).ssl;
  expect(["", "?sslmode=require", "?sslmode=verify-full"].map(sslOf)).toEqual([
    false,
    { rejectUnauthorized: false },
    {},
  ]);
});
