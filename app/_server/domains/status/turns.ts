import { type Span, turnsOf } from "@/core/evidence/judge";

/** What the trend reads of a finding. The last two repeat what `turns` says, in a size that an index can hold. */
export interface TurnColumns {
  turns: Date[];
  opened_at: Date | null;
  closed_at: Date | null;
}

export function turnColumns(spans: Span[]): TurnColumns {
  const turns = turnsOf(spans).map(({ at }) => new Date(at));
  const [opened = null, closed = null] = turns.slice(2 * (spans.length - 1));
  return { turns, opened_at: opened, closed_at: closed };
}
