import { z } from "zod";
import { getDb, type Prisma } from "@/app/_server/platform/db";
import { parseId } from "@/app/_server/platform/db/storable";
import { Refusal, validate } from "@/app/_server/platform/http/refusal";
import { log } from "@/app/_server/platform/telemetry/log";
import { nameSchema } from "./fields";
import { hashSecret, newSecret } from "@/app/_server/platform/secrets";

/** A project has agent tokens, and a user personal ones. */
type Holder = { projectId: number } | { userId: string };

/** A fleet that shares one token would otherwise write its row with every request. */
const USE_PRECISION_MS = 60_000;

export const newTokenSchema = z.strictObject({ name: nameSchema });

export const tokenItemSchema = z.object({
  id: z.string(),
  name: z.string(),
  createdBy: z.string(),
  createdAt: z.date(),
  lastUsedAt: z.date().nullable(),
});

export type TokenItem = z.output<typeof tokenItemSchema>;

const itemOf = (row: { id: number }): TokenItem => tokenItemSchema.parse({ ...row, id: String(row.id) });

/** The answer is the only place where the token is ever told. Its prefix shows people and secret scanners what it is. */
export async function createToken(
  holder: Holder,
  input: unknown,
  by: { name: string },
): Promise<TokenItem & { token: string }> {
  const { name } = validate(newTokenSchema, input);
  const token = `${"projectId" in holder ? "rba" : "rbp"}_${newSecret()}`;
  const data = { ...holder, name, hash: hashSecret(token), createdBy: by.name };
  return { ...itemOf(await getDb().accessToken.create({ data })), token };
}

export async function listTokens(holder: Holder): Promise<TokenItem[]> {
  return (await getDb().accessToken.findMany({ where: holder, orderBy: { id: "asc" } })).map(itemOf);
}

export async function revokeToken(holder: Holder, id: string): Promise<void> {
  const { count } = await getDb().accessToken.deleteMany({ where: { ...holder, id: parseId(id) ?? 0 } });
  if (count === 0) throw new Refusal("not-found", `there is no token "${id}" here`);
}

const WITH_HOLDER = { project: { select: { slug: true } }, user: true } as const;

/** Also notes that the token was used. */
export async function findToken(
  token: string,
): Promise<Prisma.AccessTokenGetPayload<{ include: typeof WITH_HOLDER }> | null> {
  if (!/^rb[ap]_/.test(token)) return null;
  const stored = await getDb().accessToken.findUnique({ where: { hash: hashSecret(token) }, include: WITH_HOLDER });
  if (stored && Date.now() - Number(stored.lastUsedAt ?? 0) > USE_PRECISION_MS) {
    // Not awaited: on the embedded database a write waits for an import to end, and the request may only read.
    getDb()
      .accessToken.updateMany({ where: { id: stored.id }, data: { lastUsedAt: new Date() } })
      .catch((err: unknown) => log.warn({ err }, "could not note a token's use"));
  }
  return stored;
}
