import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { capitalize } from "@/app/_components/format";
import { NothingYet } from "@/app/_components/import/nothing-yet";
import { Filters } from "@/app/_components/list/filters";
import { Pager } from "@/app/_components/list/pager";
import { cleanParams, type Filter, sliceOf } from "@/app/_components/list/params";
import { runFilters } from "@/app/_components/list/run-filters";
import { UrlList } from "@/app/_components/list/url-state";
import { RunsTable } from "@/app/_components/runs/runs-table";
import { EmptyState } from "@/app/_components/ui/empty-state";
import { Page, PageHeader, Row } from "@/app/_components/ui/layout";
import { Panel } from "@/app/_components/ui/panel";
import { listRuns } from "@/app/_server/domains/runs";
import { OUTCOMES } from "@/core/schema/vocabulary";
import { openProject, type ProjectPageProps } from "../open-project";

const OUTCOME: Filter = {
  name: "outcome",
  label: "Outcome",
  options: OUTCOMES.map((each) => [each, capitalize(each)]),
};

export default async function RunsPage({ params, searchParams }: ProjectPageProps): Promise<ReactNode> {
  const project = await openProject((await params).slug, "view");
  const given = await searchParams;
  const filters = [OUTCOME, ...(await runFilters(project))];
  const query = cleanParams({ ...given, q: undefined }, filters);
  const wanted = {
    outcome: OUTCOMES.filter((outcome) => query.has("outcome", outcome)),
    tool: query.getAll("tool"),
    target: query.getAll("target"),
    branch: query.getAll("branch"),
  };
  const { items, total } = await listRuns(project, wanted, sliceOf(given));

  const empty =
    query.size === 0 ? (
      <NothingYet slug={project.slug} />
    ) : (
      <EmptyState icon={SearchX} title="No run matches">
        <p>Try fewer filters.</p>
      </EmptyState>
    );
  return (
    <Page>
      <PageHeader title="Runs" />
      <UrlList query={query.toString()}>
        <Row>
          <Filters filters={filters} />
        </Row>
        <Panel flush>{total > 0 ? <RunsTable slug={project.slug} runs={items} /> : empty}</Panel>
        <Pager given={given} total={total} noun="run" />
      </UrlList>
    </Page>
  );
}
