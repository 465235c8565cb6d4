import { z } from "zod";
import { KIND_NAMES } from "./kinds";
import { faultOfRecordText } from "./rule-record";
import { frameFieldsOf } from "./rule-scope";
import { splitEntry, TSAN_TYPES } from "./rule-tsan";

export const MAX_RULES = 1000;
const LONGEST_RECORD = 50_000;

const patternSchema = z
  .string()
  .min(1)
  .max(500)
  .regex(/^[^\p{Cc}\p{Surrogate}]*$/u, "a pattern is one line of text");

const fieldsSchema = z.strictObject({
  /** Any of these. Absent, every kind. */
  kind: z.array(z.enum(KIND_NAMES)).min(1).optional(),
  /** `function`, `file` and `library` are globs that must all fit one and the same frame. */
  function: patternSchema.optional(),
  file: patternSchema.optional(),
  library: patternSchema.optional(),
  /** The number of a CUDA API error. */
  code: z.int32().nonnegative().optional(),
  /** A line of ThreadSanitizer's file, or a record of compute-sanitizer's. Each stands alone, and means what its tool takes it for. */
  tsan: patternSchema
    .refine(
      (entry) => TSAN_TYPES.includes(splitEntry(entry)[0]) && /:./.test(entry),
      `expected TYPE:PATTERN, with TYPE one of ${TSAN_TYPES.join(", ")}`,
    )
    .optional(),
  record: z
    .string()
    .max(LONGEST_RECORD, { abort: true })
    .superRefine((xml, context) => {
      const fault = faultOfRecordText(xml);
      if (fault) context.addIssue(fault);
    })
    .optional(),
  reason: z.string("say why this is suppressed").trim().min(1, "say why this is suppressed").max(2000),
  /** The last day, in UTC, on which the rule holds. */
  expires: z.iso.date("use a date such as 2030-01-31").optional(),
});

/** What a rule matches. */
export type Selector = Omit<z.infer<typeof fieldsSchema>, "reason" | "expires">;

function isSelective(selector: Selector): boolean {
  const narrows = frameFieldsOf(selector).some((field) => /[^*]/.test(selector[field] ?? ""));
  return narrows || [selector.kind, selector.code, selector.tsan, selector.record].some((field) => field !== undefined);
}

function standsAlone(selector: Selector): boolean {
  const { kind, code, tsan, record } = selector;
  const given =
    [kind, code, tsan, record].filter((field) => field !== undefined).length + frameFieldsOf(selector).length;
  return (tsan === undefined && record === undefined) || given === 1;
}

const NOT_ALONE = "a rule with a tsan line or a record has no other condition";

const TOO_WIDE = "a rule needs a kind, function, file, library or code: this one would suppress everything";

export const ruleSchema = fieldsSchema.refine(isSelective, TOO_WIDE).refine(standsAlone, NOT_ALONE);
export const selectorSchema = fieldsSchema
  .partial({ reason: true })
  .refine(isSelective, TOO_WIDE)
  .refine(standsAlone, NOT_ALONE);

export type Rule = z.infer<typeof ruleSchema>;

/** A suppression file that cannot be read. */
export class RuleFileError extends Error {
  constructor(
    readonly line: number,
    readonly problem: string,
  ) {
    super(`line ${line}: ${problem}`);
  }
}

/** Rules out of a file. `notes` tell what the file says that the rules do not. */
export interface Imported {
  rules: Rule[];
  notes: string[];
}

/** A file out of rules. `notes` tell what the rules say that the file does not. */
export interface Exported {
  text: string;
  notes: string[];
}
