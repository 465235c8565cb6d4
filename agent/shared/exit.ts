export { causeOf } from "@/core/base/cause";

/** The command's exit codes. CI scripts depend on them. */
export const EXIT = { ok: 0, findings: 1, usage: 2, incomplete: 3 } as const;

/** A mistake in the command line or the set-up, which the user can put right. */
export class UsageError extends Error {}

/** Work that could not be done, through no fault of the command line. */
export class UnfinishedError extends Error {}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof Error && "code" in error && error.code === code;
}
