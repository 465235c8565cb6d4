"use client";

import { type ReactNode, useOptimistic, useState } from "react";
import type { ActionResult } from "../action-result";
import { useChange } from "../ui/use-change";
import { Button } from "../ui/button";
import { Select } from "../ui/fields";

interface ConfirmProps {
  verb: string;
  /** Ends the button's name for a screen reader. */
  what: string;
  action: () => Promise<ActionResult>;
}

/** For what cannot be undone: it acts at the second click. */
export function ConfirmButton({ verb, what, action }: ConfirmProps): ReactNode {
  const [armed, setArmed] = useState(false);
  const { error, busy, start } = useChange();
  function click() {
    setArmed(!armed);
    if (armed) start(action);
  }
  return (
    <>
      <Button variant={armed ? "primary" : "ghost"} disabled={busy} onClick={click} onBlur={() => setArmed(false)}>
        {armed ? "Confirm" : verb}
        <span className="visually-hidden"> {what}</span>
      </Button>
      {error && <p role="alert">{error}</p>}
    </>
  );
}

interface ChoiceProps {
  label: string;
  value: string;
  save: (value: string) => Promise<ActionResult>;
  /** Options. */
  children: ReactNode;
}

/** A choice that is saved as it is made. */
export function SavedChoice({ label, value, save, children }: ChoiceProps): ReactNode {
  const [shown, setShown] = useOptimistic(value);
  const { error, start } = useChange();
  const choose = (next: string) =>
    start(() => {
      setShown(next);
      return save(next);
    });
  return (
    <>
      <Select aria-label={label} value={shown} onChange={({ target }) => choose(target.value)}>
        {children}
      </Select>
      {error && <p role="alert">{error}</p>}
    </>
  );
}
