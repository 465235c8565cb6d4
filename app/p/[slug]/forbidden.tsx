import type { ReactNode } from "react";
import { DeadEnd } from "@/app/_components/shell/dead-end";

export default function Forbidden(): ReactNode {
  return (
    <DeadEnd why="forbidden">
      You are no longer a member of this project, or this page needs a higher role than yours. An admin of the project
      can give you one.
    </DeadEnd>
  );
}
