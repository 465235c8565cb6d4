import { FlaskConical, Users } from "lucide-react";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { SampleBadge } from "@/app/_components/labels/badges";
import { BoardPage } from "@/app/_components/shell/board-page";
import { formatNumber } from "./_components/format";
import { ImportPanel, RunPanel } from "./_components/import/ways-in";
import { ActionButton } from "./_components/ui/action-button";
import { ButtonLink } from "./_components/ui/button";
import { EmptyState } from "./_components/ui/empty-state";
import { PageHeader, Row } from "./_components/ui/layout";
import { Panel } from "./_components/ui/panel";
import { RowLink } from "./_components/ui/row-link";
import { Table, type TableColumn } from "./_components/ui/table";
import { Time } from "./_components/ui/time";
import { requireViewer } from "./_server/domains/auth";
import { visibleTo } from "./_server/domains/auth/permit";
import { listProjectOverviews, type ProjectOverview } from "./_server/domains/overview/projects";
import { loadSamplesAction } from "./actions";

const isSample = ({ last }: ProjectOverview): boolean => last?.source === "sample";

const COLUMNS: TableColumn<ProjectOverview>[] = [
  {
    header: "Project",
    cell: (project) => (
      <RowLink href={`/p/${project.slug}/findings`} badges={isSample(project) && <SampleBadge />}>
        {project.slug}
      </RowLink>
    ),
  },
  { header: "Findings", width: "xs", numeric: true, cell: ({ findings }) => formatNumber(findings) },
  { header: "Runs", width: "xs", numeric: true, hideAt: "narrow", cell: ({ runs }) => formatNumber(runs) },
  {
    header: "Last run",
    width: "sm",
    numeric: true,
    cell: ({ last }) => (last ? <Time value={last.startedAt} /> : "Never"),
  },
];

function Projects({ projects }: { projects: ProjectOverview[] }): ReactNode {
  return (
    <Panel flush>
      <Table label="Projects" columns={COLUMNS} items={projects} />
    </Panel>
  );
}

/** The board until it has a project of its own. Samples do not count, so that the next step stays in view. */
function Welcome({ samples }: { samples: ProjectOverview[] }): ReactNode {
  return (
    <>
      <PageHeader title="Get your first finding">
        <p className="muted">Raceboard turns sanitizer reports into a short list of bugs. Give it something to read.</p>
      </PageHeader>
      <RunPanel />
      {samples.length > 0 ? (
        <Projects projects={samples} />
      ) : (
        <Panel title="Look around first">
          <Row spread>
            <p className="muted">Sample recordings of small, faulty programs go into a project of their own.</p>
            <ActionButton action={loadSamplesAction}>
              <FlaskConical /> Load samples
            </ActionButton>
          </Row>
        </Panel>
      )}
      <ImportPanel />
    </>
  );
}

export default async function FrontPage(): Promise<ReactNode> {
  const viewer = await requireViewer("member");
  const projects = await listProjectOverviews(visibleTo(viewer));
  const [own] = projects.filter((project) => !isSample(project));
  if (own && projects.length === 1) redirect(`/p/${own.slug}/findings`);
  return (
    <BoardPage>
      {own || (!viewer.owner && projects.length > 0) ? (
        <>
          <PageHeader title="Projects" actions={viewer.owner && <ButtonLink href="/admin">New project</ButtonLink>} />
          <Projects projects={projects} />
        </>
      ) : viewer.owner ? (
        <Welcome samples={projects} />
      ) : (
        <EmptyState icon={Users} heading="h1" title="You are in no project yet">
          <p>Ask a project’s admin for an invitation link, and open it here.</p>
        </EmptyState>
      )}
    </BoardPage>
  );
}
