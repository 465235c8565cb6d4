"use client";

import { ChevronDown, X } from "lucide-react";
import type { ReactNode } from "react";
import { clip } from "../format";
import { Button } from "../ui/button";
import { Menu } from "../ui/menu";
import styles from "./list.module.css";
import type { Filter } from "./params";
import { useUrlState } from "./url-state";

/** A component of its own, so that a menu of hundreds costs nothing until it opens. */
function Choices({ name, options }: Filter): ReactNode {
  const { params, change } = useUrlState();
  const chosen = params.getAll(name);
  const labels = new Map(options);
  // A link may name a target or a branch that the menu does not list, and it must be possible to untick it.
  for (const value of chosen) if (!labels.has(value)) labels.set(value, value);
  const toggle = (value: string) =>
    change({ [name]: chosen.includes(value) ? chosen.filter((each) => each !== value) : [...chosen, value] });
  return [...labels].map(([value, text]) => (
    <label key={value}>
      <input type="checkbox" checked={chosen.includes(value)} onChange={() => toggle(value)} />
      {text}
    </label>
  ));
}

function FilterMenu({ filter }: { filter: Filter }): ReactNode {
  const { name, label, options } = filter;
  const chosen = useUrlState().params.getAll(name);
  const [first] = chosen;
  const summary = (
    <>
      {label}
      {first && (
        <span className={styles.chosen}>
          {clip(options.find(([value]) => value === first)?.[1] ?? first, 24)}
          {chosen.length > 1 && ` +${chosen.length - 1}`}
        </span>
      )}
      <ChevronDown className="muted" />
    </>
  );
  if (options.length + chosen.length === 0) return null;
  return (
    <Menu label={label} summary={summary}>
      <Choices {...filter} />
    </Menu>
  );
}

export function Filters({ filters }: { filters: Filter[] }): ReactNode {
  const { params, change } = useUrlState();
  const active = ["q", ...filters.map(({ name }) => name)].filter((name) => params.has(name));
  return (
    <>
      {filters.map((filter) => (
        <FilterMenu key={filter.name} filter={filter} />
      ))}
      {active.length > 0 && (
        <Button variant="ghost" onClick={() => change(Object.fromEntries(active.map((name) => [name, []])))}>
          <X />
          Clear filters
        </Button>
      )}
    </>
  );
}
