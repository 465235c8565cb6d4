import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { DebugRun } from "@/app/_components/debugger/debug-run";
import { Pager } from "@/app/_components/list/pager";
import { sliceOf } from "@/app/_components/list/params";
import { OutcomeBadges, OutcomeNotices } from "@/app/_components/runs/outcome";
import { Reproduce } from "@/app/_components/runs/reproduce";
import { RunFacts } from "@/app/_components/runs/run-facts";
import { RunFindings } from "@/app/_components/runs/run-findings";
import { RunBadges } from "@/app/_components/runs/runs-table";
import { BackLink } from "@/app/_components/ui/back-link";
import { ButtonLink } from "@/app/_components/ui/button";
import { Output } from "@/app/_components/ui/code";
import { Page, PageHeader, Row, WithAside } from "@/app/_components/ui/layout";
import { Panel } from "@/app/_components/ui/panel";
import { comparePath, runPath } from "@/app/_server/platform/http/urls";
import { runBefore } from "@/app/_server/domains/overview/compare";
import { findRuns } from "@/app/_server/domains/runs";
import { listRunFindings } from "@/app/_server/domains/runs/sightings";
import { openProject, type ProjectPageProps } from "../../open-project";

type Props = ProjectPageProps<{ id: string }>;

export default async function RunPage({ params, searchParams }: Props): Promise<ReactNode> {
  const { slug, id } = await params;
  const [run] = await findRuns(await openProject(slug, "view"), [id]);
  if (!run) notFound();
  const given = await searchParams;
  const findings = await listRunFindings(run.id, sliceOf(given));
  const earlier = await runBefore(run);

  const above = (
    <Row>
      <BackLink href={`/p/${slug}/runs`}>Runs</BackLink>
      <span className="muted">/ #{run.id}</span>
      <OutcomeBadges run={run} />
      <RunBadges run={run} />
    </Row>
  );
  return (
    <Page>
      <PageHeader
        title={run.tool ? `${run.target} under ${run.tool}` : run.target}
        above={above}
        actions={
          <Row>
            <ButtonLink href={comparePath(slug, earlier ? `#${earlier}` : "", `#${run.id}`)}>
              {earlier ? `Compare with #${earlier}` : "Compare"}
            </ButtonLink>
            <ButtonLink href={`${runPath(slug, run.id)}/upload`}>Its upload</ButtonLink>
          </Row>
        }
      />
      <WithAside aside={<RunFacts slug={slug} run={run} />}>
        <OutcomeNotices run={run} />
        {findings.length > 0 && (
          <Panel title="Findings" flush>
            <RunFindings slug={slug} findings={findings} />
          </Panel>
        )}
        {findings.length < run.findingCount && <Pager given={given} total={run.findingCount} noun="finding" />}
        <DebugRun slug={slug} run={run} />
        <Reproduce run={run} />
        {run.notes.length > 0 && (
          <Panel title="Notes" note="What else the tool said" flush>
            <Output>{run.notes.join("\n")}</Output>
          </Panel>
        )}
      </WithAside>
    </Page>
  );
}
