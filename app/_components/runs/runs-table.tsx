import type { ReactNode } from "react";
import { runPath } from "@/app/_server/platform/http/urls";
import type { StoredRun } from "@/app/_server/domains/runs";
import { SampleBadge } from "../labels/badges";
import { Badge } from "../ui/badge";
import { RowLink } from "../ui/row-link";
import { Table, type TableColumn } from "../ui/table";
import { Time } from "../ui/time";
import { OutcomeBadges, reasonsText } from "./outcome";
import { Revision } from "./revision";

export function RunBadges({ run }: { run: StoredRun }): ReactNode {
  return (
    <>
      {run.source === "sample" && <SampleBadge />}
      {run.filtered && <Badge>Filtered</Badge>}
    </>
  );
}

export const WHERE_COLUMNS: TableColumn<StoredRun>[] = [
  { header: "Revision", width: "md", hideAt: "narrow", cell: (run) => <Revision run={run} /> },
  {
    header: "GPU",
    when: (run) => run.gpu,
    width: "md",
    hideAt: "medium",
    cell: (run) => <span className="truncate muted">{run.gpu}</span>,
  },
];

export function RunsTable({ slug, runs }: { slug: string; runs: StoredRun[] }): ReactNode {
  const columns: TableColumn<StoredRun>[] = [
    {
      header: "Run",
      cell: (run) => (
        <>
          <RowLink href={runPath(slug, run.id)} number={run.id} badges={<RunBadges run={run} />}>
            {run.target} <span className="muted">{!run.logName?.startsWith(run.target) && run.logName}</span>
          </RowLink>
          {run.reasons.length > 0 && <span className="clamp muted">{reasonsText(run.reasons)}</span>}
        </>
      ),
    },
    { header: "Outcome", width: "lg", cell: (run) => <OutcomeBadges run={run} /> },
    {
      header: "Tool",
      width: "xs",
      hideAt: "narrow",
      cell: (run) => <span className="muted">{run.tool ?? "Not named"}</span>,
    },
    ...WHERE_COLUMNS,
    { header: "Started", width: "xs", numeric: true, hideAt: "narrow", cell: (run) => <Time value={run.startedAt} /> },
  ];
  return <Table label="Runs" columns={columns} items={runs} />;
}
