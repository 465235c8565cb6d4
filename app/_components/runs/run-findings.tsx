import type { ReactNode } from "react";
import { findingPath } from "@/app/_server/platform/http/urls";
import type { RunFinding } from "@/app/_server/domains/runs/sightings";
import { ReviewBadge, SuppressedBadge } from "../labels/badges";
import { LocationCell } from "../labels/cells";
import { formatNumber } from "../format";
import { Badge } from "../ui/badge";
import { RowLink } from "../ui/row-link";
import { Table, type TableColumn } from "../ui/table";

export function RunFindings({ slug, findings }: { slug: string; findings: RunFinding[] }): ReactNode {
  const columns: TableColumn<RunFinding>[] = [
    {
      header: "Finding",
      cell: ({ id, runId, title, isNew, suppressed }) => (
        <RowLink
          href={`${findingPath(slug, id)}?run=${runId}`}
          number={id}
          badges={suppressed ? <SuppressedBadge /> : isNew && <Badge tone="accent">New</Badge>}
        >
          {title}
        </RowLink>
      ),
    },
    { header: "Location", width: "md", hideAt: "narrow", cell: ({ location }) => <LocationCell location={location} /> },
    { header: "Review", width: "sm", hideAt: "narrow", cell: ({ review }) => <ReviewBadge review={review} quiet /> },
    { header: "Reports", width: "xs", numeric: true, cell: ({ count }) => formatNumber(count) },
  ];
  return <Table label="Findings of this run" columns={columns} items={findings} />;
}
