"use client";

import { ArrowLeft } from "lucide-react";
import { type ReactNode, useSyncExternalStore } from "react";
import { lastView } from "./last-view";
import { Link } from "./link";

/** A view changes only while its list is shown, and this link is then not. */
const neverChanges = () => () => undefined;

/** Leads to a list as it was left. */
export function BackLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  const view = useSyncExternalStore(
    neverChanges,
    () => lastView(href),
    () => href,
  );
  return (
    <Link href={view} className="with-icon muted">
      <ArrowLeft />
      {children}
    </Link>
  );
}
