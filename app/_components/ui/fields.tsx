import clsx from "clsx";
import type { ComponentProps, ElementType, ReactNode, SyntheticEvent } from "react";
import styles from "./fields.module.css";

export type Fields = Partial<Record<string, string>>;

type FormProps = Omit<ComponentProps<"form">, "onSubmit"> & {
  send: (fields: Fields, form: HTMLFormElement) => unknown;
};

/** For a script to send. The method keeps a password out of the address if the form is sent before that has loaded. */
export function Form({ send, ...props }: FormProps): ReactNode {
  function submit(event: SyntheticEvent<HTMLFormElement>) {
    event.preventDefault();
    send(Object.fromEntries(new FormData(event.currentTarget)) as Fields, event.currentTarget);
  }
  return <form method="post" onSubmit={submit} {...props} />;
}

/** A control with no `label` above it needs an `aria-label`. */
type ControlProps<Tag extends ElementType> = ComponentProps<Tag> & { label?: string };

function labelled(label: string | undefined, control: ReactNode): ReactNode {
  if (label === undefined) return control;
  return (
    <label className={styles.field}>
      <span className="caption">{label}</span>
      {control}
    </label>
  );
}

export function Input({ label, ...props }: ControlProps<"input">): ReactNode {
  return labelled(label, <input className={styles.control} {...props} />);
}

export function Select({ label, ...props }: ControlProps<"select">): ReactNode {
  return labelled(label, <select className={styles.control} {...props} />);
}

export function TextArea({ label, ...props }: ControlProps<"textarea">): ReactNode {
  return labelled(label, <textarea className={clsx(styles.control, styles.area)} {...props} />);
}
