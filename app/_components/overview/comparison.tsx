import type { ReactNode } from "react";
import { findingPath } from "@/app/_server/platform/http/urls";
import type { ComparedFinding } from "@/app/_server/domains/overview/compare";
import type { Change } from "@/core/evidence/views";
import { ReviewBadge } from "../labels/badges";
import { LocationCell } from "../labels/cells";
import { formatNumber } from "../format";
import { Badge, type Tone } from "../ui/badge";
import { Row } from "../ui/layout";
import { RowLink } from "../ui/row-link";
import { Table, type TableColumn } from "../ui/table";

/** In the order that they are listed. */
export const CHANGES: Record<Change, { label: string; tone: Tone }> = {
  added: { label: "New", tone: "danger" },
  "unchecked-before": { label: "Not checked before", tone: "warning" },
  "unchecked-after": { label: "Not checked after", tone: "warning" },
  gone: { label: "Gone", tone: "success" },
  kept: { label: "In both", tone: "neutral" },
};

export function ChangeCounts({ findings }: { findings: ComparedFinding[] }): ReactNode {
  return (
    <Row>
      {Object.entries(CHANGES).map(([change, { label, tone }]) => {
        const count = findings.filter((finding) => finding.change === change).length;
        return (
          <Badge key={change} tone={count > 0 ? tone : "neutral"}>
            {formatNumber(count)} {label.toLowerCase()}
          </Badge>
        );
      })}
    </Row>
  );
}

export function ComparisonTable({ slug, findings }: { slug: string; findings: ComparedFinding[] }): ReactNode {
  const columns: TableColumn<ComparedFinding>[] = [
    {
      header: "Finding",
      cell: ({ id, title }) => (
        <RowLink href={findingPath(slug, id)} number={id}>
          {title}
        </RowLink>
      ),
    },
    {
      header: "Change",
      width: "md",
      cell: ({ change }) => <Badge tone={CHANGES[change].tone}>{CHANGES[change].label}</Badge>,
    },
    { header: "Location", width: "lg", hideAt: "narrow", cell: ({ location }) => <LocationCell location={location} /> },
    { header: "Review", width: "sm", hideAt: "narrow", cell: ({ review }) => <ReviewBadge review={review} quiet /> },
  ];
  return <Table label="Comparison" columns={columns} items={findings} />;
}
