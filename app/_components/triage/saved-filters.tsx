"use client";

import { Bookmark, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { SavedFilter } from "@/app/_server/domains/review/saved-filters";
import { deleteFilterAction, saveFilterAction } from "@/app/p/[slug]/findings/actions";
import { IfMay, useMay } from "../access/role";
import { callAction } from "../action-result";
import { clip } from "../format";
import { Button } from "../ui/button";
import { Link } from "../ui/link";
import { Menu } from "../ui/menu";
import { NameForm } from "./name-form";
import styles from "./triage.module.css";

interface SavedFiltersProps {
  slug: string;
  saved: SavedFilter[];
  /** The query of the list in view. */
  query: string;
}

export function SavedFilters({ slug, saved, query }: SavedFiltersProps): ReactNode {
  const [error, setError] = useState<string>();
  const may = useMay();
  const remove = async (name: string) => setError((await callAction(() => deleteFilterAction(slug, name))).error);
  const active = saved.find((filter) => filter.query === query);
  if (!may("triage") && saved.length === 0) return null;
  const summary = (
    <>
      <Bookmark /> {active ? clip(active.name, 24) : "Saved filters"}
    </>
  );
  return (
    <Menu key={query} label="Saved filters" summary={summary}>
      {saved.map((filter) => (
        <div key={filter.name} className={styles.saved}>
          <Link href={`/p/${slug}/findings?${filter.query}`}>{filter.name}</Link>
          <IfMay need="triage">
            <Button variant="ghost" aria-label={`Delete ${filter.name}`} onClick={() => void remove(filter.name)}>
              <Trash2 />
            </Button>
          </IfMay>
        </div>
      ))}
      {error && <p role="alert">{error}</p>}
      <IfMay need="triage">
        {query === "" && <p className="muted">Search or filter the list, then save that view here for the team.</p>}
        {query !== "" && !active && (
          <NameForm label="Save this view as" save={(name) => saveFilterAction(slug, { name, query })} />
        )}
      </IfMay>
    </Menu>
  );
}
