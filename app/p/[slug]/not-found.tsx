"use client";

import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { Missing } from "@/app/_components/shell/missing";
import { Link } from "@/app/_components/ui/link";

export default function NotFound(): ReactNode {
  const { slug } = useParams<{ slug: string }>();
  return (
    <Missing>
      This project has no such finding or run, or you are no longer a member of it. One that went with a removed upload
      is told among <Link href={`/p/${slug}/changes`}>the project’s changes</Link>.
    </Missing>
  );
}
