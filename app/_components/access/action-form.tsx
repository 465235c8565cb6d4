"use client";

import type { ReactNode } from "react";
import type { ActionResult } from "@/app/_server/platform/http/action-result";
import { type Fields, Form } from "../ui/fields";
import { useChange } from "../ui/use-change";
import { Button } from "../ui/button";
import { Secret } from "../ui/code";
import { FieldRow } from "../ui/layout";
import { Failure, Notice } from "../ui/notice";

/** What to tell after a success. A secret is shown until the page is left, and never again. */
export interface Told {
  title: string;
  secret?: string;
}

interface Props {
  action: (fields: Fields) => Promise<ActionResult<Told | void>>;
  button: string;
  /** Named inputs. */
  children: ReactNode;
}

/** A line of fields and their button. After a refusal they keep what was typed. */
export function ActionForm({ action, button, children }: Props): ReactNode {
  const { value, error, busy, start } = useChange<Told | void>();

  function submit(fields: Fields, form: HTMLFormElement) {
    start(async () => {
      const answer = await action(fields);
      if (!answer.error) form.reset();
      return answer;
    });
  }

  return (
    <Form className="rows" send={submit} aria-label={button}>
      <FieldRow>
        {children}
        <Button type="submit" variant="primary" disabled={busy}>
          {button}
        </Button>
      </FieldRow>
      <Failure error={error} />
      {value instanceof Object && (
        <div role="status">
          <Notice tone="success" title={value.title}>
            {value.secret && <Secret text={value.secret} />}
          </Notice>
        </div>
      )}
    </Form>
  );
}
