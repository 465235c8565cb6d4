import { useState, useTransition } from "react";
import { type Answer, callAction } from "../call-board";

interface Change<Value> extends Answer<Value> {
  busy: boolean;
  start: (action: () => Promise<Answer<Value>>) => void;
}

/** Calls server actions, and holds what the last one answered. `onDone` follows each that succeeds. */
export function useChange<Value>(onDone?: (value?: Value) => void): Change<Value> {
  const [result, setResult] = useState<Answer<Value>>({});
  const [busy, startTransition] = useTransition();
  const start: Change<Value>["start"] = (action) =>
    startTransition(async () => {
      const answer = await callAction(action);
      // Along with the refreshed page, or a field would show its old value in between.
      startTransition(() => {
        setResult(answer);
        if (!answer.error) onDone?.(answer.value);
      });
    });
  return { ...result, busy, start };
}
