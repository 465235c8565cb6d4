import clsx from "clsx";
import { KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import { getRuntime } from "@/app/_server/platform/runtime";
import styles from "../ui/button.module.css";

/** Nothing on a board with no OpenID provider. A plain link, since it leads off the board. */
export function ProviderLink({ next }: { next: string }): ReactNode {
  const { oidc } = getRuntime().access;
  return (
    oidc && (
      <a className={clsx(styles.button, styles.secondary)} href={`/sign-in/oidc?next=${encodeURIComponent(next)}`}>
        <KeyRound /> Continue with {oidc.name}
      </a>
    )
  );
}
