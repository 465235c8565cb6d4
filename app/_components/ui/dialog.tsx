import clsx from "clsx";
import { type ReactNode, useEffect, useId, useRef } from "react";
import { Button } from "./button";
import styles from "./dialog.module.css";
import { Column, Row } from "./layout";

interface DialogProps {
  title: string;
  /** The button that closes it. It stands before `actions`, so the focus never starts on one: a held key confirms nothing. */
  closer: string;
  actions?: ReactNode;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, closer, actions, onClose, children }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} className={clsx("floating", styles.dialog)} aria-labelledby={titleId} onClose={onClose}>
      <Column>
        <h2 id={titleId}>{title}</h2>
        {children}
        <Row>
          <Button onClick={() => dialog.current?.close()}>{closer}</Button>
          {actions}
        </Row>
      </Column>
    </dialog>
  );
}
