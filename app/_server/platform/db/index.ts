import { PrismaPg } from "@prisma/adapter-pg";
import { getRuntime, singleton } from "../runtime";
import { type Prisma, PrismaClient } from "./generated/client";

export { Prisma } from "./generated/client";
export type { Comment, Delivery, Finding, Project, Run, Sighting, Site } from "./generated/client";

/** The client inside `$transaction`. Use nothing else there: the embedded database has a single connection. */
export type Transaction = Prisma.TransactionClient;

// A large upload, or the queue behind one, far outlasts Prisma's default of a few seconds.
const TRANSACTION_LIMIT_MS = 10 * 60_000;

export function getDb(): PrismaClient {
  const transactionOptions = { maxWait: TRANSACTION_LIMIT_MS, timeout: TRANSACTION_LIMIT_MS };
  return singleton("prisma", () => new PrismaClient({ adapter: new PrismaPg(getRuntime().pool), transactionOptions }));
}
