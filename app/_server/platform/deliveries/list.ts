import { z } from "zod";
import { type Delivery, getDb, type Prisma, type Project } from "../db";
import { parseId } from "../db/storable";
import { noSuch } from "../http/refusal";
import { DELIVERY_KINDS, DELIVERY_STATES, type DeliveryKind, type DeliveryState, requeue } from "./queue";

const LISTED = 100;
/** Some failures, as for a pull request that does not exist, can never be put right. */
const ALARM_MS = 7 * 24 * 3_600_000;

export const deliveryItemSchema = z.object({
  id: z.string(),
  kind: z.enum(DELIVERY_KINDS),
  /** The pull request's number; null for the other kinds. */
  pr: z.int().nullable(),
  /** Of a status that goes with no comment. */
  commit: z.string().nullable(),
  state: z.enum(DELIVERY_STATES),
  /** Attempts that failed in a row. */
  failures: z.int(),
  /** Why it failed or was skipped. */
  detail: z.string().nullable(),
  /** The comment's address. */
  url: z.string().nullable(),
  updatedAt: z.iso.datetime(),
  /** Null unless it is pending. */
  nextAttemptAt: z.iso.datetime().nullable(),
});
export type DeliveryItem = z.infer<typeof deliveryItemSchema>;

const FAILING = { failures: { gt: 0 } } satisfies Prisma.DeliveryWhereInput;

/** The newest deliveries, with those that are failing first. */
export async function listDeliveries({ id: projectId }: Project): Promise<DeliveryItem[]> {
  const newest = (where: Prisma.DeliveryWhereInput): Promise<Delivery[]> =>
    getDb().delivery.findMany({ where: { projectId, ...where }, orderBy: { updatedAt: "desc" }, take: LISTED });
  const failing = await newest(FAILING);
  const others = await newest({ id: { notIn: failing.map(({ id }) => id) } });
  return itemsOf([...failing, ...others].slice(0, LISTED));
}

/** Those whose last attempt failed this past week, whether or not another will follow. */
export function countFailingDeliveries({ id: projectId }: Project): Promise<number> {
  const updatedAt = { gt: new Date(Date.now() - ALARM_MS) };
  return getDb().delivery.count({ where: { projectId, updatedAt, ...FAILING } });
}

export async function retryDelivery(project: Project, id: string): Promise<DeliveryItem> {
  await requeue(getDb(), [Number((await requireDelivery(project, id)).id)]);
  return requireDelivery(project, id);
}

/** Gives up one that is failing. It can still be sent by hand, and a pull request's next upload sends it anyway. */
export async function dismissDelivery(project: Project, id: string, by: string): Promise<DeliveryItem> {
  const { detail } = await requireDelivery(project, id);
  const data = { state: "skipped", failures: 0, version: { increment: 1 }, detail: `dismissed by ${by}: ${detail}` };
  await getDb().delivery.updateMany({ where: { id: Number(id), ...FAILING }, data });
  return requireDelivery(project, id);
}

async function requireDelivery(project: Project, id: string): Promise<DeliveryItem> {
  const [item] = await itemsOf(
    await getDb().delivery.findMany({ where: { projectId: project.id, id: parseId(id) ?? 0 } }),
  );
  if (!item) throw noSuch(project, "delivery", id);
  return item;
}

async function itemsOf(deliveries: Delivery[]): Promise<DeliveryItem[]> {
  const channels = await getDb().channel.findMany({
    where: { name: { in: deliveries.map(({ channel }) => channel) } },
  });
  return deliveries.map(({ id, kind, key, channel, state, failures, detail, url, updatedAt, dueAt }) => {
    const channelFreeAt = channels.find(({ name }) => name === channel)?.busyUntil ?? dueAt;
    return {
      ...{ id: String(id), kind: kind as DeliveryKind, state: state as DeliveryState, failures, detail, url },
      pr: kind === "pull-request" ? Number(key) : null,
      commit: kind === "commit-status" ? key : null,
      updatedAt: updatedAt.toISOString(),
      nextAttemptAt: state === "pending" ? (channelFreeAt > dueAt ? channelFreeAt : dueAt).toISOString() : null,
    };
  });
}
