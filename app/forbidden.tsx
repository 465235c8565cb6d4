import type { ReactNode } from "react";
import { DeadEnd } from "./_components/shell/dead-end";
import { TopBar } from "./_components/shell/top-bar";

export default function Forbidden(): ReactNode {
  return (
    <>
      <TopBar />
      <DeadEnd why="forbidden">This page is for the board’s owners.</DeadEnd>
    </>
  );
}
