import type { ReactNode } from "react";
import { NotAllowed } from "./_components/access/not-allowed";
import { TopBar } from "./_components/shell/top-bar";

export default function Forbidden(): ReactNode {
  return (
    <>
      <TopBar />
      <NotAllowed>This page is for the board’s owners.</NotAllowed>
    </>
  );
}
