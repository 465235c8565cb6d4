import type { Report } from "../schema/report";

/** What the tool printed, or why it is gone: a board's retention leaves `raw` empty. */
export function rawTextOf({ raw }: Report): string {
  return raw || "The raw text of this report was dropped when it passed the board's retention period.";
}
