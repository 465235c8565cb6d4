"use client";

import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { DeadEnd } from "@/app/_components/shell/dead-end";
import { Link } from "@/app/_components/ui/link";

export default function NotFound(): ReactNode {
  const { slug } = useParams<{ slug: string }>();
  return (
    <DeadEnd why="missing">
      This project has no such finding or run. One that went with a removed upload is told among{" "}
      <Link href={`/p/${slug}/changes`}>the project’s changes</Link>.
    </DeadEnd>
  );
}
