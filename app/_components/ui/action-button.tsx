"use client";

import type { ReactNode } from "react";
import type { ActionResult } from "@/app/_server/platform/http/action-result";
import { Button } from "./button";
import { useChange } from "./use-change";

interface Props {
  action: () => Promise<ActionResult>;
  children: ReactNode;
}

/** A button that calls a server action, and tells beside itself why that failed. */
export function ActionButton({ action, children }: Props): ReactNode {
  const { error, busy, start } = useChange();
  return (
    <>
      <Button disabled={busy} onClick={() => start(action)}>
        {children}
      </Button>
      {error && <span role="alert">{error}</span>}
    </>
  );
}
