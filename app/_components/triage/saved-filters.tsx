"use client";

import { Bookmark } from "lucide-react";
import type { ReactNode } from "react";
import type { SavedFilter } from "@/app/_server/domains/review/saved-filters";
import { deleteFilterAction, saveFilterAction } from "./actions";
import { IfMay, useMay } from "../access/role";
import { clip } from "../format";
import { ConfirmButton } from "../ui/confirm";
import { Link } from "../ui/link";
import { Menu } from "../ui/menu";
import { ActionForm } from "../access/action-form";
import { Input } from "../ui/fields";
import styles from "./triage.module.css";

interface SavedFiltersProps {
  slug: string;
  saved: SavedFilter[];
  /** The query of the list in view. */
  query: string;
}

export function SavedFilters({ slug, saved, query }: SavedFiltersProps): ReactNode {
  const may = useMay();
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
            <ConfirmButton verb="Delete" what={filter.name} action={() => deleteFilterAction(slug, filter.name)}>
              The whole team loses this saved filter.
            </ConfirmButton>
          </IfMay>
        </div>
      ))}
      <IfMay need="triage">
        {query === "" && <p className="muted">Search or filter the list, then save that view here for the team.</p>}
        {query !== "" && !active && (
          <ActionForm action={({ name = "" }) => saveFilterAction(slug, { name, query })} button="Save">
            <Input label="Save this view as" name="name" required />
          </ActionForm>
        )}
      </IfMay>
    </Menu>
  );
}
