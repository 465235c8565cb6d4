import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { DeadEnd } from "./dead-end";

export function Missing({ children }: { children: ReactNode }): ReactNode {
  return (
    <DeadEnd icon={SearchX} title="Not found">
      {children}
    </DeadEnd>
  );
}
