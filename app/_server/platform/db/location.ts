import type { Location } from "@/core/schema/upload";

/** A finding's two columns as one value. */
export function locationOf({ file, line }: { file: string | null; line: number | null }): Location | null {
  return file !== null && line !== null ? { file, line } : null;
}
