import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { ExportMenu } from "@/app/_components/exports/export-menu";
import { REVIEW_LOOKS, STATUS_LOOKS } from "@/app/_components/labels/badges";
import { rowOf } from "@/app/_components/findings/finding-row";
import { FindingsTable } from "@/app/_components/findings/findings-table";
import { NothingYet } from "@/app/_components/import/nothing-yet";
import { dateFilters } from "@/app/_components/list/date-filters";
import { Filters } from "@/app/_components/list/filters";
import { Pager } from "@/app/_components/list/pager";
import { asOptions, cleanParams, type Filter, sliceOf } from "@/app/_components/list/params";
import { runFilters } from "@/app/_components/list/run-filters";
import { SearchBox } from "@/app/_components/list/search-box";
import { UrlList } from "@/app/_components/list/url-state";
import { suppressionFilters } from "@/app/_components/suppressions/filters";
import { SavedFilters } from "@/app/_components/triage/saved-filters";
import { EmptyState } from "@/app/_components/ui/empty-state";
import { Page, PageHeader, Row } from "@/app/_components/ui/layout";
import { Link } from "@/app/_components/ui/link";
import { Panel } from "@/app/_components/ui/panel";
import type { Project } from "@/app/_server/platform/db";
import { withMarks } from "@/app/_server/domains/findings/detail";
import { listAssignees, listFindings, listTests } from "@/app/_server/domains/findings/list";
import { TooBroad } from "@/app/_server/domains/findings/list-bound";
import { queryOfParams, SORT_COLUMNS } from "@/app/_server/domains/findings/list-query";
import { listSavedFilters } from "@/app/_server/domains/review/saved-filters";
import { hasRuns } from "@/app/_server/domains/runs";
import { KIND_NAMES, KINDS } from "@/core/schema/kinds";
import { REVIEWS, STATUSES } from "@/core/schema/vocabulary";
import { openProject, type ProjectPageProps } from "../open-project";

const FILTERS: Filter[] = [
  { name: "status", label: "Status", options: STATUSES.map((status) => [status, STATUS_LOOKS[status].label]) },
  { name: "review", label: "Review", options: REVIEWS.map((review) => [review, REVIEW_LOOKS[review].label]) },
  { name: "kind", label: "Kind", options: KIND_NAMES.map((kind) => [kind, KINDS[kind].label]) },
];

/** An empty list is not a clean bill of health, so it says what it does and does not mean. */
async function NoFindings({ project, filtered }: { project: Project; filtered: boolean }): Promise<ReactNode> {
  if (!(await hasRuns(project))) return <NothingYet slug={project.slug} />;
  if (filtered) {
    return (
      <EmptyState icon={SearchX} title="No finding matches">
        <p>Try fewer words or filters.</p>
      </EmptyState>
    );
  }
  const doubtful = await hasRuns(project, { complete: false });
  return (
    <EmptyState icon={SearchX} title="No findings so far">
      <p>
        {doubtful ? "Some runs were incomplete, and may have missed something." : "Every run was complete and clean."}{" "}
        <Link href={`/p/${project.slug}/runs`}>See the runs</Link>.
      </p>
    </EmptyState>
  );
}

export default async function FindingsPage({ params, searchParams }: ProjectPageProps): Promise<ReactNode> {
  const project = await openProject((await params).slug, "view");
  const given = await searchParams;
  const [ofRuns, tests, assignees, ofRules, saved] = await Promise.all([
    runFilters(project),
    listTests(project),
    listAssignees(project),
    suppressionFilters(project),
    listSavedFilters(project),
  ]);
  const filters = [
    ...FILTERS,
    ...ofRuns,
    { name: "test", label: "Test", options: asOptions(tests), open: true },
    { name: "assignee", label: "Assignee", options: asOptions(assignees), open: true },
    ...ofRules,
    ...dateFilters(given),
  ];
  const query = cleanParams(given, filters, SORT_COLUMNS);
  const { skip: offset, take: limit } = sliceOf(given);
  const listed = await listFindings(project, { ...queryOfParams(query), offset, limit }).catch((error: unknown) => {
    if (error instanceof TooBroad) return error;
    throw error;
  });

  return (
    <Page>
      <PageHeader
        title="Findings"
        actions={
          <Row>
            <SavedFilters slug={project.slug} saved={saved} query={query.toString()} />
            <ExportMenu slug={project.slug} query={query} />
          </Row>
        }
      />
      <UrlList query={query.toString()}>
        <Row>
          <SearchBox label="Search findings" placeholder="Title, function, file or #id" />
          <Filters filters={filters} />
        </Row>
        <Panel flush>
          {listed instanceof TooBroad ? (
            <EmptyState icon={SearchX} title="The search has too many words">
              <p>{listed.message}</p>
            </EmptyState>
          ) : listed.total > 0 ? (
            <FindingsTable findings={(await withMarks(listed.items)).map(rowOf)} />
          ) : (
            <NoFindings project={project} filtered={[...query.keys()].some((name) => name !== "sort")} />
          )}
        </Panel>
        {"total" in listed && <Pager given={given} total={listed.total} noun="finding" />}
      </UrlList>
    </Page>
  );
}
