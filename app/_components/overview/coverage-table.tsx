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
  if (!coverage) return <span className={styles.never}>Never run</span>;
  const { extent, findingCount, runId, at, lastWhole } = coverage;
  const clean = extent === "filtered" ? "Clean with a filter" : "Clean";
  return (
    <div className={styles.cell}>
      {(findingCount > 0 || extent !== "partial") && (
        <Link href={runPath(slug, runId)}>
          <Badge quiet tone={findingCount ? "danger" : "success"} icon={findingCount ? Bug : CircleCheck}>
            <span>
              {findingCount ? plural(findingCount, "finding") : clean}, <Time value={at} />
            </span>
          </Badge>
        </Link>
      )}
      {extent === "partial" && (
        <Link href={runPath(slug, runId)}>
          <Badge tone="warning" icon={TriangleAlert}>
            Incomplete
          </Badge>
        </Link>
      )}
      {lastWhole && (
        <Link href={runPath(slug, lastWhole.runId)} className="muted">
          Last whole <Time value={lastWhole.at} />
        </Link>
      )}
    </div>
  );
}

/** For each target, what each tool made of it last. */
export function CoverageTable({ slug, coverage }: { slug: string; coverage: Covered }): ReactNode {
  type TargetRow = Covered["targets"][number];
  const columns: TableColumn<TargetRow>[] = [
    { header: "Target", width: coverage.tools.length > 4 ? "lg" : undefined, cell: ({ target }) => target },
    ...coverage.tools.map((tool) => ({
      header: tool,
      cell: ({ byTool }: TargetRow) => <CoverageCell slug={slug} coverage={byTool.get(tool)} />,
    })),
  ];
  return <Table label="Coverage" columns={columns} items={coverage.targets} />;
}
