import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";
import styles from "./button.module.css";
import { Link } from "./link";

interface Look {
  variant?: "primary" | "secondary" | "ghost";
}

export function Button({ variant = "secondary", className, ...props }: Look & ComponentProps<"button">): ReactNode {
  return <button type="button" className={clsx(styles.button, styles[variant], className)} {...props} />;
}

export function ButtonLink({ variant = "secondary", ...props }: Look & ComponentProps<typeof Link>): ReactNode {
  return <Link className={clsx(styles.button, styles[variant])} {...props} />;
}

/** One of several views of a page. */
export function ViewLink({ current, ...props }: { current: boolean } & ComponentProps<typeof Link>): ReactNode {
  return <ButtonLink variant={current ? "secondary" : "ghost"} aria-current={current || undefined} {...props} />;
}
