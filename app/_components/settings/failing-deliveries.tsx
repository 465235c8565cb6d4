import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Project } from "@/app/_server/platform/db";
import { countFailingDeliveries } from "@/app/_server/platform/deliveries/list";
import { formatNumber } from "../format";
import { Badge } from "../ui/badge";
import { Link } from "../ui/link";

/** In the top bar, because nobody opens the settings to look for a comment that never came. */
export async function FailingDeliveries({ project }: { project: Project }): Promise<ReactNode> {
  const count = await countFailingDeliveries(project);
  if (count === 0) return null;
  const label = `${formatNumber(count)} undelivered`;
  return (
    <Link href={`/p/${project.slug}/settings#deliveries`} aria-label={label} title={label}>
      <Badge tone="danger" icon={TriangleAlert}>
        {formatNumber(count)}
      </Badge>
    </Link>
  );
}
