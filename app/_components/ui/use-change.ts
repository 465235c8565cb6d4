import { useState, useTransition } from "react";
import { type ActionResult, callAction } from "../action-result";

interface Change<Value> extends ActionResult<Value> {
  busy: boolean;
  start: (action: () => Promise<ActionResult<Value>>, onDone?: (value?: Value) => void) => void;
}

/** Calls server actions, and holds what the last one answered. */
export function useChange<Value>(): Change<Value> {
  const [result, setResult] = useState<ActionResult<Value>>({});
  const [busy, startTransition] = useTransition();
  const start: Change<Value>["start"] = (action, onDone) =>
    startTransition(async () => {
      const answer = await callAction(action);
      setResult(answer);
      if (!answer.error) onDone?.(answer.value);
    });
  return { ...result, busy, start };
}
