import type { ReactNode } from "react";
import { DeadEnd } from "@/app/_components/shell/dead-end";
import { TopBar } from "@/app/_components/shell/top-bar";
import { getViewer } from "@/app/_server/domains/auth";

/** Only an owner learns whether a project exists: anyone else gets one answer for every name. */
export default async function NoSuchProject(): Promise<ReactNode> {
  return (
    <>
      <TopBar />
      {(await getViewer())?.owner ? (
        <DeadEnd why="missing">This board has no such project.</DeadEnd>
      ) : (
        <DeadEnd why="outsider">
          If you were one, you have been removed, or the project is gone. Check the address, or ask an admin of the
          project for an invitation.
        </DeadEnd>
      )}
    </>
  );
}
