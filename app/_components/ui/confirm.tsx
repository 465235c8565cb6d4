"use client";

import { type ComponentProps, type ReactNode, useEffect, useId, useRef, useState } from "react";
import type { ActionResult } from "../action-result";
import { Button } from "./button";
import styles from "./confirm.module.css";
import { Field, Input } from "./fields";
import { Column, Row } from "./layout";
import { Notice } from "./notice";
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

/** Open for as long as it is rendered. The focus starts on Cancel, so a key that is held confirms nothing. */
export function ConfirmDialog({ verb, what, word, children, busy, error, confirm, cancel }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [typed, setTyped] = useState("");
  useEffect(() => dialog.current?.showModal(), []);
  // The second click of a double click lands on whatever has opened under the pointer.
  const isSingle = ({ detail }: { detail: number }): boolean => detail < 2;
  return (
    <dialog ref={dialog} className={styles.dialog} aria-labelledby={titleId} onClose={cancel}>
      <Column>
        <h2 id={titleId}>
          {verb} {what}?
        </h2>
        {children && <p>{children}</p>}
        {word && (
          <div>
            <Field label={`Type ${word} to confirm`}>
              <Input value={typed} autoComplete="off" onChange={({ target }) => setTyped(target.value)} />
            </Field>
          </div>
        )}
        {error && <Notice tone="danger">{error}</Notice>}
        <Row>
          <Button onClick={(click) => isSingle(click) && dialog.current?.close()}>Cancel</Button>
          <Button
            variant="primary"
            disabled={busy === true || typed.trim() !== (word ?? "")}
            onClick={(click) => isSingle(click) && confirm()}
          >
            Confirm<span className="visually-hidden"> {what}</span>
          </Button>
        </Row>
      </Column>
    </dialog>
  );
}

interface ButtonProps extends Question, Pick<ComponentProps<typeof Button>, "variant" | "disabled"> {
  action: () => Promise<ActionResult>;
  onDone?: () => void;
}

/** A button that asks before it acts. */
export function ConfirmButton({ action, onDone, variant = "ghost", disabled, ...question }: ButtonProps): ReactNode {
  const [asking, setAsking] = useState(false);
  const close = () => setAsking(false);
  function done() {
    close();
    onDone?.();
  }
  return (
    <>
      <Button variant={variant} disabled={disabled} aria-haspopup="dialog" onClick={() => setAsking(true)}>
        {question.verb}
        <span className="visually-hidden"> {question.what}</span>
      </Button>
      {asking && <ActionDialog {...question} action={action} done={done} cancel={close} />}
    </>
  );
}

/** Mounted anew for each question, so that it never opens with an earlier refusal. */
function ActionDialog({
  action,
  done,
  ...props
}: Question & Pick<ButtonProps, "action"> & { done: () => void; cancel: () => void }): ReactNode {
  const { error, busy, start } = useChange();
  return <ConfirmDialog {...props} error={error} busy={busy} confirm={() => start(action, done)} />;
}
