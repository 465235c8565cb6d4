import type { ReactNode } from "react";
import styles from "./facts.module.css";
import { Panel } from "./panel";

/** A name and its value. A fact with no value is left out; zero is a value. */
export type Fact = [name: string, value: ReactNode];

export function Facts({ facts, inline }: { facts: Fact[]; inline?: boolean }): ReactNode {
  const known = facts.filter(([, value]) => Boolean(value) || value === 0);
  if (known.length === 0) return null;
  return (
    <dl className={inline ? styles.inline : styles.list}>
      {known.map(([name, value]) => (
        <div key={name}>
          <dt className={inline ? "caption" : "muted"}>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function FactsPanel({ title, facts }: { title: string; facts: Fact[] }): ReactNode {
  if (!facts.some(([, value]) => Boolean(value))) return null;
  return (
    <Panel title={title}>
      <Facts facts={facts} />
    </Panel>
  );
}
