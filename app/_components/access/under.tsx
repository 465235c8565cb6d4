import type { ReactNode } from "react";

/** What follows the table of a flush panel. */
export function Under({ children }: { children: ReactNode }): ReactNode {
  return <div className="inset">{children}</div>;
}
