"use client";

import type { ReactNode, SyntheticEvent } from "react";
import type { ActionResult } from "../action-result";
import { useChange } from "../ui/use-change";
import { Button } from "../ui/button";
import { Secret } from "../ui/code";
import { Column, FieldRow } from "../ui/layout";
import { Failure, Notice } from "../ui/notice";

export type Fields = Partial<Record<string, string>>;

/** What to tell after a success. A secret is shown until the page is left, and never again. */
export interface Told {
  title: string;
  secret?: string;
}

interface Props {
  action: (fields: Fields) => Promise<ActionResult<Told>>;
  button: string;
  /** Named inputs. */
  children: ReactNode;
}

/** A line of fields and their button. After a refusal they keep what was typed. */
export function ActionForm({ action, button, children }: Props): ReactNode {
  const { value, error, busy, start } = useChange<Told>();

  function submit(event: SyntheticEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = event.currentTarget;
    const fields = Object.fromEntries(new FormData(form)) as Fields;
    start(
      () => action(fields),
      () => form.reset(),
    );
  }

  // The method keeps a password out of the address if the form is sent before its script has loaded.
  return (
    <form method="post" onSubmit={submit} aria-label={button}>
      <Column tight>
        <FieldRow>
          {children}
          <Button type="submit" variant="primary" disabled={busy}>
            {button}
          </Button>
        </FieldRow>
        <Failure error={error} />
        {value && (
          <div role="status">
            <Notice tone="success" title={value.title}>
              {value.secret && <Secret text={value.secret} />}
            </Notice>
          </div>
        )}
      </Column>
    </form>
  );
}
