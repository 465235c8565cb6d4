import type { ReactNode } from "react";
import { Missing } from "./_components/shell/missing";
import { TopBar } from "./_components/shell/top-bar";

export default function NotFound(): ReactNode {
  return (
    <>
      <TopBar />
      <Missing>This board has no such project or page, or you are not a member of it.</Missing>
    </>
  );
}
