import { Bug, CircleCheck, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { runPath } from "@/app/_server/platform/http/urls";
import type { Coverage, CoverageTable as Covered } from "@/app/_server/domains/overview/coverage";
import { plural } from "../format";
import { Badge } from "../ui/badge";
import { Link } from "../ui/link";
import { Table, type TableColumn } from "../ui/table";
import { Time } from "../ui/time";
import styles from "./overview.module.css";

function CoverageCell({ slug, coverage }: { slug: string; coverage?: Coverage }): ReactNode {
  if (!coverage) return <span className="muted">Never run</span>;
  const { completed, latestRunId } = coverage;
  const found = completed?.findingCount ?? 0;
  return (
    <div className={styles.cell}>
      {completed && (
        <Link href={runPath(slug, completed.runId)}>
          <Badge quiet tone={found ? "danger" : "success"} icon={found ? Bug : CircleCheck}>
            <span>
              {found ? plural(found, "finding") : "Clean"}, <Time value={completed.at} />
            </span>
          </Badge>
        </Link>
      )}
      {latestRunId !== completed?.runId && (
        <Link href={runPath(slug, latestRunId)}>
          <Badge tone="warning" icon={TriangleAlert}>
            {completed ? "Not since" : "Never completed"}
          </Badge>
        </Link>
      )}
    </div>
  );
}

/** For each target, when each tool last checked all of it. */
export function CoverageTable({ slug, coverage }: { slug: string; coverage: Covered }): ReactNode {
  type TargetRow = Covered["targets"][number];
  const columns: TableColumn<TargetRow>[] = [
    {
      header: "Target",
      cell: ({ target }) => (
        <span className="truncate" title={target}>
          {target}
        </span>
      ),
    },
    ...coverage.tools.map((tool) => ({
      header: tool,
      cell: ({ byTool }: TargetRow) => <CoverageCell slug={slug} coverage={byTool.get(tool)} />,
    })),
  ];
  return <Table label="Coverage" columns={columns} items={coverage.targets} />;
}
