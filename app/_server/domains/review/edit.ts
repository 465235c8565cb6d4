import { z } from "zod";
import { REVIEWS } from "@/core/schema/vocabulary";
import { nameSchema } from "../auth/fields";
import type { Principal } from "../auth/principal";
import type { Project } from "@/app/_server/platform/db";
import { storable } from "@/app/_server/platform/db/storable";
import { validate } from "@/app/_server/platform/http/refusal";
import { act, applyChanges, type Decisions, type Held, type Outcome, requireRoots } from "./changes";

const MAX_BULK = 1000;

/** Null, or a text of spaces alone, clears the field. */
const clearable = (schema: z.ZodType<string, string>) =>
  z
    .string()
    .trim()
    .transform((text) => text || null)
    .pipe(schema.nullable())
    .nullish();

const fields = {
  review: z.enum(REVIEWS).optional(),
  reason: clearable(z.string().max(2000)),
  assignee: clearable(nameSchema),
  trackerUrl: clearable(
    z.string().max(2000).refine(isWebAddress, "use an address that starts with http:// or https://"),
  ),
};

function isWebAddress(text: string): boolean {
  return /^https?:\/\/\S+$/i.test(text) && URL.canParse(text);
}

const FIELD_NAMES = Object.keys(fields) as (keyof typeof fields)[];
const changesSomething = (change: Edit): boolean => FIELD_NAMES.some((name) => change[name] !== undefined);
const NOTHING = `give at least one of ${FIELD_NAMES.join(", ")}`;

/** With it, the change is refused if anyone has edited the finding since it was read. */
const version = z.int32().nonnegative().optional();

export const findingRefsSchema = z
  .array(z.object({ id: z.string(), version }))
  .min(1)
  .max(MAX_BULK);
export const reviewChangeSchema = z.object({ ...fields, version }).refine(changesSomething, NOTHING);
export const bulkChangeSchema = z.object({ ...fields, findings: findingRefsSchema }).refine(changesSomething, NOTHING);

export type Edit = Partial<Omit<Decisions, "mergedIntoId">>;
export type FindingRef = z.infer<typeof findingRefsSchema>[number];

export function editFindings(
  project: Project,
  input: unknown,
  by: Principal,
  { keepReason = false } = {},
): Promise<Outcome> {
  const { findings, ...edit } = storable(validate(bulkChangeSchema, input));
  return act(project, by, async (action) => {
    const held = await requireRoots(action, findings);
    return applyChanges(
      action,
      held.map((finding) => [finding, keepReason ? edit : withReason(finding, edit)]),
    );
  });
}

/** A reason belongs to its review, and does not pass to the next one. One written ahead of any review stays. */
function withReason(finding: Held, edit: Edit): Edit {
  const reviewChanges = edit.review !== undefined && edit.review !== finding.review && finding.review !== "unreviewed";
  return reviewChanges ? { ...edit, reason: edit.reason ?? null } : edit;
}
