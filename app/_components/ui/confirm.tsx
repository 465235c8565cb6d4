"use client";

import { type ReactNode, useState } from "react";
import type { ActionResult } from "@/app/_server/platform/http/action-result";
import { Button } from "./button";
import { Dialog } from "./dialog";
import { Input } from "./fields";
import { Failure } from "./notice";
import { useChange } from "./use-change";

interface Question {
  verb: string;
  /** What the verb is done to. */
  what: string;
  /** Has to be typed first, for what takes much with it. */
  word?: string;
  /** What will follow. */
  children?: ReactNode;
}

interface DialogProps extends Question {
  busy?: boolean;
  error?: string;
  confirm: () => void;
  cancel: () => void;
}

export function ConfirmDialog({ verb, what, word, children, busy, error, confirm, cancel }: DialogProps): ReactNode {
  const [typed, setTyped] = useState("");
  const agree = (
    <Button variant="primary" disabled={busy === true || typed.trim() !== (word ?? "")} onClick={confirm}>
      Confirm<span className="visually-hidden"> {what}</span>
    </Button>
  );
  return (
    <Dialog title={`${verb} ${what}?`} closer="Cancel" actions={agree} onClose={cancel}>
      {children && <p>{children}</p>}
      {word && (
        <Input
          label={`Type ${word} to confirm`}
          value={typed}
          autoComplete="off"
          onChange={({ target }) => setTyped(target.value)}
        />
      )}
      <Failure error={error} />
    </Dialog>
  );
}

interface ButtonProps extends Question {
  disabled?: boolean;
  action: () => Promise<ActionResult>;
  onDone?: () => void;
}

/** A button that asks before it acts. */
export function ConfirmButton({ action, onDone, disabled, ...question }: ButtonProps): ReactNode {
  const [asking, setAsking] = useState(false);
  const close = () => setAsking(false);
  function done() {
    close();
    onDone?.();
  }
  return (
    <>
      <Button disabled={disabled} aria-haspopup="dialog" onClick={() => setAsking(true)}>
        {question.verb}
        <span className="visually-hidden"> {question.what}</span>
      </Button>
      {asking && <ActionDialog {...question} action={action} done={done} cancel={close} />}
    </>
  );
}

type ActionDialogProps = Question & Pick<ButtonProps, "action"> & Record<"done" | "cancel", () => void>;

/** Mounted anew for each question, so that it never opens with an earlier refusal. */
function ActionDialog({ action, done, ...props }: ActionDialogProps): ReactNode {
  const { error, busy, start } = useChange(done);
  return <ConfirmDialog {...props} error={error} busy={busy} confirm={() => start(action)} />;
}
