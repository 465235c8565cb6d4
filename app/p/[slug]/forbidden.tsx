import type { ReactNode } from "react";
import { NotAllowed } from "@/app/_components/access/not-allowed";

export default function Forbidden(): ReactNode {
  return <NotAllowed>This page needs a higher role than yours. An admin of the project can give you one.</NotAllowed>;
}
