"use client";

import { type ReactNode, type SyntheticEvent, useRef } from "react";
import { Button } from "../ui/button";
import { Column, Row } from "../ui/layout";

interface Props {
  action: string;
  hidden: Record<string, string>;
  button: string;
  variant?: "primary" | "secondary";
  children: ReactNode;
}

/** Long enough for any double click, and for the answer as a rule. After it, a form that got no answer can be sent again. */
const RESEND_MS = 5000;

/** A form that a route answers. A second post would find its link used up by the first, and its answer be the one shown. */
export function PostForm({ action, hidden, button, variant = "primary", children }: Props): ReactNode {
  const sentAt = useRef(-Infinity);
  function sendOnce(event: SyntheticEvent) {
    if (event.timeStamp < sentAt.current + RESEND_MS) event.preventDefault();
    else sentAt.current = event.timeStamp;
  }
  return (
    <form method="post" action={action} onSubmit={sendOnce}>
      {Object.entries(hidden).map(([name, value]) => (
        <input key={name} type="hidden" name={name} value={value} />
      ))}
      <Column>
        {children}
        <Row>
          <Button type="submit" variant={variant}>
            {button}
          </Button>
        </Row>
      </Column>
    </form>
  );
}
