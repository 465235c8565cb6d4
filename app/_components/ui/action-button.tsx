"use client";

import { type ReactNode, useState, useTransition } from "react";
import { type ActionResult, callAction } from "../action-result";
import { Button } from "./button";

/** A button that calls a server action, and tells beside itself why that failed. */
export function ActionButton({
  action,
  children,
}: {
  action: () => Promise<ActionResult>;
  children: ReactNode;
}): ReactNode {
  const [error, setError] = useState<string>();
  const [busy, startTransition] = useTransition();
  return (
    <>
      <Button disabled={busy} onClick={() => startTransition(async () => setError((await callAction(action)).error))}>
        {children}
      </Button>
      {error && <span role="alert">{error}</span>}
    </>
  );
}
