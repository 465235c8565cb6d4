// Prisma turns every parameter into JSON and back, which for an upload's rows takes longer than writing them. So a
// statement is given a ticket in place of a large value, and the adapter swaps the two at the last moment.
import { randomUUID } from "node:crypto";
import { PrismaPg } from "@prisma/adapter-pg";
import { singleton } from "../runtime";

type Adapter = Awaited<ReturnType<PrismaPg["connect"]>>;
type Bulk = string | Buffer;

const TICKET_LENGTH = randomUUID().length;
const parked = (): Map<string, Bulk> => singleton("bulk-parameters", () => new Map<string, Bulk>());

/** The ticket stands for `value` in a transaction's `$executeRaw`. Bytes must be UTF-8, and cast to `text` or `json`. */
export async function withBulk<T>(value: Bulk, execute: (ticket: string) => Promise<T>): Promise<T> {
  const ticket = randomUUID();
  parked().set(ticket, value);
  try {
    return await execute(ticket);
  } finally {
    parked().delete(ticket);
  }
}

const redeem = (arg: unknown): unknown =>
  (typeof arg === "string" && arg.length === TICKET_LENGTH ? parked().get(arg) : undefined) ?? arg;

export class BulkAdapter extends PrismaPg {
  override async connect(): Promise<Adapter> {
    const adapter = await super.connect();
    const start = adapter.startTransaction.bind(adapter);
    adapter.startTransaction = async (isolation) => {
      const transaction = await start(isolation);
      const execute = transaction.executeRaw.bind(transaction);
      transaction.executeRaw = (query) => execute({ ...query, args: query.args.map(redeem) });
      return transaction;
    };
    return adapter;
  }
}
