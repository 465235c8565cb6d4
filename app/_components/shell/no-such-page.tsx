"use client";

import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { DeadEnd } from "./dead-end";

/** Only an owner learns whether a project exists: anyone else gets one answer for every name. */
export function NoSuchPage({ isOwner }: { isOwner: boolean }): ReactNode {
  const { slug } = useParams<{ slug?: string }>();
  if (isOwner || !slug) return <DeadEnd why="missing">This board has no such {slug ? "project" : "page"}.</DeadEnd>;
  return (
    <DeadEnd why="outsider">
      If you were one, you have been removed, or the project is gone. Check the address, or ask an admin of the project
      for an invitation.
    </DeadEnd>
  );
}
