import { useState, useTransition } from "react";
import type { ActionResult } from "@/app/_server/platform/http/action-result";
import { callAction } from "../call-board";

interface Change<Value> extends ActionResult<Value> {
  busy: boolean;
  start: (action: () => Promise<ActionResult<Value>>) => void;
}

/** Calls server actions, and holds what the last one answered. `onDone` follows each that succeeds. */
export function useChange<Value>(onDone?: (value?: Value) => void): Change<Value> {
  const [result, setResult] = useState<ActionResult<Value>>({});
  const [busy, startTransition] = useTransition();
  const start: Change<Value>["start"] = (action) =>
    startTransition(async () => {
      const answer = await callAction(action);
      setResult(answer);
      if (!answer.error) onDone?.(answer.value);
    });
  return { ...result, busy, start };
}
