import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { DeadEnd } from "../shell/dead-end";

export function NotAllowed({ children }: { children: string }): ReactNode {
  return (
    <DeadEnd icon={Lock} title="Not allowed">
      {children}
    </DeadEnd>
  );
}
