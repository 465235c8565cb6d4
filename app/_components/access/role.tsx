"use client";

// These only tidy a page. What a role may do is decided on the server, for every request.
import { createContext, type ReactNode, use } from "react";
import { meets, type ProjectNeed, type Role } from "@/app/_server/domains/auth/roles";

const Context = createContext<Role>("viewer");

interface Guarded {
  need: ProjectNeed;
  children: ReactNode;
}

export function WithRole({ role, children }: { role: Role; children: ReactNode }): ReactNode {
  return <Context value={role}>{children}</Context>;
}

export function useMay(): (need: ProjectNeed) => boolean {
  const role = use(Context);
  return (need) => meets(role, need);
}

export function IfMay({ need, otherwise, children }: Guarded & { otherwise?: ReactNode }): ReactNode {
  return useMay()(need) ? children : otherwise;
}

/** For controls that also show a value, which a viewer should still read. */
export function DisabledUnless({ need, children }: Guarded): ReactNode {
  const may = useMay();
  if (may(need)) return children;
  return <fieldset disabled>{children}</fieldset>;
}
