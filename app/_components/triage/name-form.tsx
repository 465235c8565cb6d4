"use client";

import { type ReactNode, type SyntheticEvent, useState } from "react";
import type { ActionResult } from "../action-result";
import { Button } from "../ui/button";
import { Field, Input } from "../ui/fields";
import { useChange } from "../ui/use-change";
import styles from "./triage.module.css";

interface NameFormProps {
  label: string;
  save: (name: string) => Promise<ActionResult>;
}

/** One short name and its button, for a menu. */
export function NameForm({ label, save }: NameFormProps): ReactNode {
  const [name, setName] = useState("");
  const { error, busy: saving, start } = useChange();

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    start(
      () => save(name),
      () => setName(""),
    );
  }

  return (
    <form className={styles.nameForm} onSubmit={submit}>
      <Field label={label}>
        <Input value={name} readOnly={saving} onChange={({ target }) => setName(target.value)} />
      </Field>
      <Button type="submit" disabled={saving || name.trim() === ""}>
        Save
      </Button>
      {error && <p role="alert">{error}</p>}
    </form>
  );
}
