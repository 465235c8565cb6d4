import { z } from "zod";
import { validate } from "./refusal";

export const sliceQuerySchema = z.object({
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  offset: z.coerce.number().pipe(z.int32().nonnegative()).default(0),
});

/** The part of a list that an address asks for. */
export function sliceOf({ searchParams }: Pick<URL, "searchParams">): { skip: number; take: number } {
  const { limit, offset } = validate(sliceQuerySchema, Object.fromEntries(searchParams));
  return { skip: offset, take: limit };
}
