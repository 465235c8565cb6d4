"use client";

import { type ReactNode, useState } from "react";
import type { ActionResult } from "@/app/_server/platform/http/action-result";
import { useChange } from "../ui/use-change";
import { Button } from "../ui/button";
import { Secret } from "../ui/code";
import { ConfirmDialog } from "../ui/confirm";
import { Form, Input } from "../ui/fields";
import { Row } from "../ui/layout";
import { Failure, Notice } from "../ui/notice";

/** It holds a secret only if the board made one up. */
type Saved = { webhookSecret?: string };

interface SettingField {
  name: string;
  label: string;
  /** Left out for a secret, which is never shown again. */
  value?: string;
  placeholder?: string;
  required?: boolean;
  disabled?: boolean;
  /** What follows from changing it. With this, saving asks first. */
  warning?: string;
}

interface Props {
  fields: SettingField[];
  /** Given only the fields that were edited, so that it overwrites nobody's change to the others. */
  save: (edits: Record<string, string>) => Promise<ActionResult<Saved>>;
  /** Further buttons. */
  children?: ReactNode;
}

export function SettingsForm({ fields, save, children }: Props): ReactNode {
  const [edits, setEdits] = useState<Record<string, string>>({});
  const { value: saved, error, busy: saving, start } = useChange<Saved>(() => setEdits({}));
  const [asking, setAsking] = useState(false);
  const changed = fields.filter(({ name, value = "" }) => (edits[name] ?? value).trim() !== value);
  const secret = saved?.webhookSecret;
  const isEdited = changed.length > 0;
  const grave = changed.filter(({ warning }) => warning);

  function send() {
    setAsking(false);
    const texts = Object.fromEntries(changed.map(({ name }) => [name, edits[name]?.trim() ?? ""]));
    start(() => save(texts));
  }

  return (
    <Form className="rows" send={() => (grave.length > 0 ? setAsking(true) : isEdited && send())}>
      <Row>
        {fields.map(({ name, label, value = "", placeholder, required, disabled }) => (
          <Input
            key={name}
            label={label}
            {...{ placeholder, required, disabled }}
            value={edits[name] ?? value}
            readOnly={saving}
            autoComplete="off"
            spellCheck={false}
            onChange={(event) => setEdits({ ...edits, [name]: event.target.value })}
          />
        ))}
      </Row>
      <Failure title="Not saved" error={error} />
      {secret && (
        <Notice tone="accent" title="Messages are signed with this secret, which is shown only now">
          <Secret text={secret} />
        </Notice>
      )}
      <Row>
        <Button type="submit" variant="primary" disabled={saving || !isEdited}>
          Save
        </Button>
        {children}
        <span role="status" className="muted">
          {saved && Object.keys(edits).length === 0 && "Saved"}
        </span>
      </Row>
      {asking && (
        <ConfirmDialog
          verb="Change"
          what={grave.map(({ name, label }) => `the ${label.toLowerCase()} to “${edits[name]?.trim()}”`).join(" and ")}
          confirm={send}
          cancel={() => setAsking(false)}
        >
          {grave.map(({ warning }) => warning).join(" ")}
        </ConfirmDialog>
      )}
    </Form>
  );
}
