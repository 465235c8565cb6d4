"use client";

import { type ReactNode, useEffect, useRef, useState } from "react";
import type { Edit, FindingRef } from "@/app/_server/domains/review/edit";
import { BulkBar } from "./bulk-bar";
import { focusOn, REVIEW_KEYS, type Shortcut, Shortcuts } from "./shortcuts";
import { leaveTrail } from "./trail";
import { useTriage } from "./triage";
import styles from "./triage.module.css";
import type { Keystroke } from "./type-ahead";

interface ListTriageProps {
  findings: FindingRef[];
  selected: FindingRef[];
  toggle: (id: string) => void;
  clear: () => void;
}

/** A key typed this soon after the focus moved was typed without seeing that. */
const REACTION_MS = 300;

const focusRow = (finding?: FindingRef): void => finding && focusOn(`[data-finding="${finding.id}"] a`);

/** The keys and the bulk actions of a table whose rows are marked with `data-finding`. */
export function ListTriage({ findings, selected, toggle, clear }: ListTriageProps): ReactNode {
  const triage = useTriage();
  const [typed, setTyped] = useState<Edit>({});
  // Where a key last edited. If the filter then drops that row, the one that takes its place takes the focus.
  const editedAt = useRef<number>(null);
  const movedOnAt = useRef(-Infinity);
  useEffect(() => {
    leaveTrail(
      triage.slug,
      findings.map(({ id }) => id),
    );
    if (editedAt.current === null || document.activeElement !== document.body) return;
    focusRow(findings[editedAt.current] ?? findings.at(-1));
    editedAt.current = null;
    movedOnAt.current = performance.now();
  }, [findings, triage.slug]);

  function focusedIndex(): number {
    const id = document.activeElement?.closest<HTMLElement>("[data-finding]")?.dataset.finding;
    return findings.findIndex((finding) => finding.id === id);
  }

  function finish(): void {
    setTyped({});
    clear();
  }

  /** A key saves what is typed in the selection's bar too, which closes afterwards. */
  async function edit(change: Edit = {}): Promise<void> {
    const focused = findings[focusedIndex()];
    movedOnAt.current = -Infinity;
    editedAt.current = focused ? focusedIndex() : null;
    if (selected.length === 0) return void (focused && (await triage.edit([focused], change)));
    if (await triage.edit(selected, { ...typed, ...change })) finish();
  }

  async function merge(): Promise<void> {
    const [oldest, ...rest] = selected.toSorted((a, b) => Number(a.id) - Number(b.id));
    if (oldest && rest.length > 0 && (await triage.merge(oldest, rest))) clear();
  }

  function select(): void {
    const focused = findings[focusedIndex()];
    movedOnAt.current = -Infinity;
    if (focused) toggle(focused.id);
  }

  /** The row after one that has just left the list has the focus already. */
  function next({ at }: Keystroke): void {
    if (at > movedOnAt.current + REACTION_MS) focusRow(findings[focusedIndex() + 1]);
    movedOnAt.current = -Infinity;
  }

  /** Where an edit may take its row away, further keys wait to see where the focus ends up. */
  function editByKey(change: Edit): unknown {
    const mayMoveRows = selected.length > 0 || /review|assignee/.test(location.search);
    return mayMoveRows ? triage.keys.hold(() => edit(change)) : edit(change);
  }

  const shortcuts: Shortcut[] = [
    ["j", "Next finding; Enter opens it", next],
    ["k", "Previous finding", () => focusRow(findings[Math.max(0, focusedIndex() - 1)])],
    ["x", "Select it. The keys below then act on all that are selected", select],
    ...REVIEW_KEYS.map(({ key, does, review }): Shortcut => [key, does, () => editByKey({ review })]),
    ["a", "Assign to me", () => editByKey({ assignee: triage.viewer })],
    ["m", "Merge the selected findings into the oldest", () => triage.keys.hold(merge)],
    ["z", "Undo", triage.undo],
    ["/", "Search", () => focusOn('input[type="search"]')],
  ];

  return (
    <div className={styles.listFoot}>
      <Shortcuts page="list" shortcuts={shortcuts} />
      {selected.length > 0 && (
        <BulkBar count={selected.length} {...{ typed, setTyped, merge }} apply={edit} clear={finish} />
      )}
    </div>
  );
}
