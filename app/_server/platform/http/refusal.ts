import type { z } from "zod";
import { toDotPath } from "zod/v4/core";

const STATUS_OF = {
  invalid: 400,
  "tool-needed": 400,
  unauthorized: 401,
  "cross-site": 403,
  forbidden: 403,
  "not-found": 404,
  "too-slow": 408,
  conflict: 409,
  "too-large": 413,
  "unsupported-encoding": 415,
  "too-many": 429,
} as const;

/** A request that the board turns down, with a message for the person who made it. */
export class Refusal extends Error {
  readonly status: number;

  constructor(
    readonly code: keyof typeof STATUS_OF,
    message: string,
    /** When the same request is worth sending again. */
    readonly retryAfterSeconds?: number,
  ) {
    super(message);
    this.status = STATUS_OF[code];
  }
}

export const noSuch = ({ slug }: { slug: string }, noun: string, id: string | number): Refusal =>
  new Refusal("not-found", `the project "${slug}" has no ${noun} "${id}"`);

const ISSUES_TOLD = 5;

/** The faults that typing can make. Any other keeps the validator's words. */
function lengthInWords(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.origin !== "string") return undefined;
  if (issue.code === "too_big") return `use ${issue.maximum} characters at most`;
  if (issue.code !== "too_small") return undefined;
  return issue.minimum === 1 ? "this cannot be empty" : `use ${issue.minimum} characters at least`;
}

/** `input` as `schema` reads it, or a refusal that names the fields at fault. */
export function validate<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input, { error: lengthInWords });
  if (result.success) return result.data;
  const issues = result.error.issues
    .slice(0, ISSUES_TOLD)
    .map(({ path, message }) => (path.length > 0 ? `${toDotPath(path)}: ${message}` : message));
  throw new Refusal("invalid", issues.join("; "));
}
