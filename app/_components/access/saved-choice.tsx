"use client";

import { type ReactNode, useState } from "react";
import type { ActionResult } from "@/app/_server/platform/http/action-result";
import { Button } from "../ui/button";
import { Select } from "../ui/fields";
import { Row } from "../ui/layout";
import { useChange } from "../ui/use-change";

interface ChoiceProps {
  label: string;
  value: string;
  save: (value: string) => Promise<ActionResult>;
  /** Options. */
  children: ReactNode;
}

/** A menu with a Save button of its own. It must not save as it changes: an arrow key changes it. */
export function SavedChoice({ label, value, save, children }: ChoiceProps): ReactNode {
  const [chosen, setChosen] = useState<string>();
  const { error, busy, start } = useChange(() => setChosen(undefined));
  return (
    <Row>
      <Select aria-label={label} value={chosen ?? value} onChange={({ target }) => setChosen(target.value)}>
        {children}
      </Select>
      {chosen !== undefined && chosen !== value && (
        <Button variant="primary" disabled={busy} onClick={() => start(() => save(chosen))}>
          Save<span className="visually-hidden"> {label}</span>
        </Button>
      )}
      {error && <p role="alert">{error}</p>}
    </Row>
  );
}
