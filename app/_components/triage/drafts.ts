// Text that is typed and not yet saved. The tab keeps it through other pages, a reload and a new sign-in.
import { useMemo, useSyncExternalStore } from "react";

export interface Draft {
  comment?: string;
  details?: {
    fields: Partial<Record<"reason" | "assignee" | "trackerUrl", string>>;
    /** The finding's version when the typing began. */
    version?: number;
  };
}

/** By the finding's id. */
type Drafts = Partial<Record<string, Draft>>;

export interface DraftStore {
  all: Drafts;
  /** Works on after its component is gone, as when a save is answered on another page. */
  change: (id: string, next: (now: Draft) => Draft) => void;
}

const listeners = new Set<() => void>();

function subscribe(notify: () => void): () => void {
  listeners.add(notify);
  return () => listeners.delete(notify);
}

/** `account` is the viewer's id, if any. Their name will not do, since they may change it as they write. */
export function useDraftStore(slug: string, account = ""): DraftStore {
  const key = `raceboard-drafts ${slug} ${account}`;
  const read = (): string => sessionStorage.getItem(key) ?? "{}";
  const text = useSyncExternalStore(subscribe, read, () => "{}");
  return {
    all: useMemo(() => JSON.parse(text) as Drafts, [text]),
    change(id, next) {
      const all = JSON.parse(read()) as Drafts;
      const draft = next(all[id] ?? {});
      sessionStorage.setItem(key, JSON.stringify({ ...all, [id]: draft.comment || draft.details ? draft : undefined }));
      for (const notify of listeners) notify();
    },
  };
}

/** A part of the draft of a finding, or of one that was merged into it since. `ids` starts with its own. */
export function draftOf<Part extends keyof Draft>(
  { all, change }: DraftStore,
  ids: [string, ...string[]],
  part: Part,
): { value: Draft[Part]; isOwn: boolean; set: (next: (now: Draft[Part]) => Draft[Part]) => void } {
  const id = ids.find((each) => all[each]?.[part]) ?? ids[0];
  return {
    value: all[id]?.[part],
    isOwn: id === ids[0],
    set: (next) => change(id, (now) => ({ ...now, [part]: next(now[part]) })),
  };
}
