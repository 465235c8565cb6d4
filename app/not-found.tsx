import type { ReactNode } from "react";
import { DeadEnd } from "./_components/shell/dead-end";
import { TopBar } from "./_components/shell/top-bar";

export default function NotFound(): ReactNode {
  return (
    <>
      <TopBar />
      <DeadEnd why="missing">This board has no such page.</DeadEnd>
    </>
  );
}
