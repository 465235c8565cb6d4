"use client";

import { Search } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useState } from "react";
import { Input } from "../ui/fields";
import styles from "./list.module.css";
import { MAX_SEARCH_LENGTH } from "./params";
import { useUrlState } from "./url-state";

const PAUSE_MS = 250;

export function SearchBox({ label, placeholder }: { label: string; placeholder: string }): ReactNode {
  const { params, change } = useUrlState();
  const searched = params.get("q") ?? "";
  // What is typed and not yet in the URL. At other times the box follows the URL, and so the back button.
  const [draft, setDraft] = useState<string | null>(null);

  const search = useCallback(() => {
    if (draft === null) return;
    // A search is one step in the history, however many pauses it is typed with.
    change({ q: draft ? [draft] : [] }, searched && draft ? "replace" : "push");
    setDraft(null);
  }, [change, draft, searched]);

  useEffect(() => {
    const timer = setTimeout(search, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [search]);

  return (
    <div className={styles.search} role="search">
      <Search />
      <Input
        type="search"
        aria-label={label}
        placeholder={placeholder}
        maxLength={MAX_SEARCH_LENGTH}
        spellCheck={false}
        value={draft ?? searched}
        onChange={(event) => setDraft(event.target.value)}
        onBlur={search}
      />
    </div>
  );
}
