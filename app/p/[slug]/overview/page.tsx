import { Activity } from "lucide-react";
import type { ReactNode } from "react";
import { Pager } from "@/app/_components/list/pager";
import { sliceOf } from "@/app/_components/list/params";
import { CoverageTable } from "@/app/_components/overview/coverage-table";
import { TrendChart } from "@/app/_components/overview/trend-chart";
import { TrendTotals } from "@/app/_components/overview/trend-totals";
import { ViewLink } from "@/app/_components/ui/button";
import { EmptyState } from "@/app/_components/ui/empty-state";
import { Page, PageHeader, Row } from "@/app/_components/ui/layout";
import { Panel } from "@/app/_components/ui/panel";
import { coverageOf } from "@/app/_server/domains/overview/coverage";
import { trendOf } from "@/app/_server/domains/overview/trend";
import { openProject, type ProjectPageProps } from "../open-project";

const PERIODS = [30, 90, 365] as const;

export default async function OverviewPage({ params, searchParams }: ProjectPageProps): Promise<ReactNode> {
  const project = await openProject((await params).slug, "view");
  const given = await searchParams;
  const period = PERIODS.find((days) => `${days}` === given.days) ?? PERIODS[0];
  const [trend, coverage] = await Promise.all([trendOf(project, period), coverageOf(project, sliceOf(given))]);
  const periods = (
    <Row>
      {PERIODS.map((each) => (
        <ViewLink key={each} href={`?days=${each}`} current={each === period}>
          {each} days
        </ViewLink>
      ))}
    </Row>
  );
  return (
    <Page>
      <PageHeader title="Overview" actions={periods} />
      <Panel
        title="Trend"
        note={`Findings of ${project.defaultBranch}, by day in UTC. Solid bars are new, hollow ones fixed`}
      >
        <TrendTotals slug={project.slug} totals={trend.totals} />
        <TrendChart days={trend.days} />
      </Panel>
      <Panel title="Coverage" note={`The latest result of each target and tool on ${project.defaultBranch}`} flush>
        {coverage.total > 0 ? (
          <CoverageTable slug={project.slug} coverage={coverage} />
        ) : (
          <EmptyState icon={Activity} title={`Nothing has run on ${project.defaultBranch}`}>
            <p>Runs of other branches and of pull requests do not count here.</p>
          </EmptyState>
        )}
      </Panel>
      <Pager given={given} total={coverage.total} noun="target" />
    </Page>
  );
}
