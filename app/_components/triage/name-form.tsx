"use client";

import { type ReactNode, useState } from "react";
import type { ActionResult } from "@/app/_server/platform/http/action-result";
import { Button } from "../ui/button";
import { Form, Input } from "../ui/fields";
import { useChange } from "../ui/use-change";
import styles from "./triage.module.css";

interface NameFormProps {
  label: string;
  save: (name: string) => Promise<ActionResult>;
}

/** One short name and its button, for a menu. */
export function NameForm({ label, save }: NameFormProps): ReactNode {
  const [name, setName] = useState("");
  const { error, busy: saving, start } = useChange(() => setName(""));

  return (
    <Form className={styles.nameForm} send={() => start(() => save(name))}>
      <Input label={label} value={name} readOnly={saving} onChange={({ target }) => setName(target.value)} />
      <Button type="submit" disabled={saving || name.trim() === ""}>
        Save
      </Button>
      {error && <p role="alert">{error}</p>}
    </Form>
  );
}
