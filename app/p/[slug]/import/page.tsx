import type { ReactNode } from "react";
import { IfMay } from "@/app/_components/access/role";
import { formatNumber, plural } from "@/app/_components/format";
import { ImportPanel, RunPanel } from "@/app/_components/import/ways-in";
import { RunsTable } from "@/app/_components/runs/runs-table";
import { ButtonLink } from "@/app/_components/ui/button";
import { Page, PageHeader } from "@/app/_components/ui/layout";
import { Link } from "@/app/_components/ui/link";
import { Panel } from "@/app/_components/ui/panel";
import { findRuns, hasRuns, type StoredRun } from "@/app/_server/domains/runs";
import { countFindings } from "@/app/_server/domains/runs/sightings";
import { openProject, type ProjectPageProps } from "../open-project";

async function Imported({ slug, runs }: { slug: string; runs: StoredRun[] }): Promise<ReactNode> {
  const { total, fresh } = await countFindings(runs.map(({ id }) => id));
  const incomplete = runs.filter((run) => !run.complete).length;
  const summary = [
    total > 0 && `${plural(total, "finding")}, ${formatNumber(fresh)} new`,
    incomplete > 0 && plural(incomplete, "incomplete run"),
  ];
  return (
    <Panel
      title={`Imported ${plural(runs.length, "run")}`}
      note={<span role="status">{summary.filter(Boolean).join("; ")}</span>}
      actions={total > 0 && <ButtonLink href={`/p/${slug}/findings`}>Open findings</ButtonLink>}
      flush
    >
      <RunsTable slug={slug} runs={runs} />
      <IfMay need="admin">
        <div className="inset">
          <p className="muted">
            Not what you meant? <Link href={`/p/${slug}/runs/${runs[0]?.id}/upload`}>Take it back</Link>.
          </p>
        </div>
      </IfMay>
    </Panel>
  );
}

export default async function ImportPage({ params, searchParams }: ProjectPageProps): Promise<ReactNode> {
  const project = await openProject((await params).slug, "upload");
  const runs = await findRuns(project, (await searchParams).runs?.toString().split(",") ?? []);
  // People's own runs do not belong among the samples.
  const slug = (await hasRuns(project, { source: "sample" })) ? undefined : project.slug;
  return (
    <Page>
      <PageHeader title="Import" />
      {runs.length > 0 && <Imported slug={project.slug} runs={runs} />}
      <ImportPanel slug={slug} />
      <RunPanel slug={slug} />
    </Page>
  );
}
