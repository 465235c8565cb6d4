import clsx from "clsx";
import { CircleCheck, CircleX, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { SIGNED_OUT } from "@/app/_server/platform/http/action-result";
import type { Tone } from "./badge";
import styles from "./notice.module.css";
import tones from "./tones.module.css";

const ICONS = { neutral: Info, accent: Info, danger: CircleX, warning: TriangleAlert, success: CircleCheck };

/** A message in a tinted box. One of the tone `danger` is announced at once. */
export function Notice({ tone, title, children }: { tone: Tone; title?: string; children?: ReactNode }): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div className={clsx(styles.notice, tones[tone])} role={tone === "danger" ? "alert" : undefined}>
      <Icon />
      <div>
        {title && <strong>{title}</strong>}
        {children}
      </div>
    </div>
  );
}

/** Why something was refused, if it was. */
export function Failure({ title, error }: { title?: string; error?: string }): ReactNode {
  return (
    error && (
      <Notice tone="danger" title={title}>
        <p>
          {error}{" "}
          {error === SIGNED_OUT && (
            <a href="/sign-in" target="_blank">
              Sign in
            </a>
          )}
        </p>
      </Notice>
    )
  );
}
