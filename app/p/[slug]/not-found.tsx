import { headers } from "next/headers";
import type { ReactNode } from "react";
import { DeadEnd } from "@/app/_components/shell/dead-end";
import { Link } from "@/app/_components/ui/link";
import { onSitePath, REQUESTED_PATH_HEADER } from "@/app/_server/platform/http/urls";

/** Next gives this no parameters. As a client component, which has them, it would cost every page a script. */
export default async function NotFound(): Promise<ReactNode> {
  const [, , slug] = onSitePath((await headers()).get(REQUESTED_PATH_HEADER)).split(/[/?]/);
  return (
    <DeadEnd why="missing">
      This project has no such finding or run. One that went with a removed upload is told among{" "}
      <Link href={`/p/${slug}/changes`}>the project’s changes</Link>.
    </DeadEnd>
  );
}
