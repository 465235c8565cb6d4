import { z } from "zod";

export const anyObject = z.looseObject({});

export const items = (item: z.ZodType): z.ZodObject => z.object({ items: z.array(item) });

/** Some of a list, with the length of all of it. */
export const slice = (item: z.ZodType): z.ZodObject => items(item).extend({ total: z.int() });
