// Answers that no route has to validate, as they are in JSON. A test holds real ones against these.
import { z } from "zod";
import { KIND_NAMES } from "@/core/schema/kinds";
import { locationSchema } from "@/core/schema/upload";
import { ruleSchema } from "@/core/schema/rule";
import { REVIEWS, STATUSES, TOOLS } from "@/core/schema/vocabulary";

export const items = (item: z.ZodType): z.ZodType => z.object({ items: z.array(item) });

export const findingItemSchema = z.object({
  id: z.string(),
  url: z.url(),
  title: z.string(),
  kind: z.enum(KIND_NAMES),
  location: locationSchema.nullable(),
  symbol: z.string().nullable(),
  status: z.enum(STATUSES),
  review: z.enum(REVIEWS),
  reason: z.string().nullable(),
  assignee: z.string().nullable(),
  trackerUrl: z.string().nullable(),
  version: z.int(),
  suppressed: z.boolean(),
  tools: z.array(z.enum(TOOLS)),
  targets: z.array(z.string()),
  tests: z.array(z.string()),
  onDefaultBranch: z.boolean(),
  count: z.number(),
  runCount: z.int(),
  firstSeenAt: z.iso.datetime(),
  lastSeenAt: z.iso.datetime(),
});

export const findingsPageSchema = z.object({
  items: z.array(findingItemSchema),
  total: z.int(),
  nextCursor: z.string().nullable(),
});

export const ruleItemSchema = z.object({
  id: z.string(),
  ...ruleSchema.shape,
  source: z.enum(["board", "file"]),
  state: z.enum(["active", "unused", "expired"]),
  findings: z.int(),
  stillCounting: z.int(),
  lastMatchedAt: z.iso.datetime().nullable(),
  createdBy: z.string().nullable(),
  createdAt: z.iso.datetime(),
});
