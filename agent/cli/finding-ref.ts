import { UsageError } from "../shared/exit";

/** A finding as a person names it: 12, #12, or the address of its page, of which only the path is used. */
export function parseFindingRef(text: string): { id: string; project?: string } {
  const [, project, onPage] = /\/p\/([a-z0-9][a-z0-9._-]*)\/findings\/(\d+)(?:$|[/?#])/.exec(text) ?? [];
  const id = onPage ?? /^#?(\d+)$/.exec(text)?.[1];
  if (!id) throw new UsageError(`"${text}" is not a finding's number or address`);
  return { id, project };
}
