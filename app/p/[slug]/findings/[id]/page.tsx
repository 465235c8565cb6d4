import { notFound, redirect } from "next/navigation";
import type { ReactNode } from "react";
import { DisabledUnless, IfMay } from "@/app/_components/access/role";
import { DebugFinding } from "@/app/_components/debugger/debug-finding";
import { NotOurs } from "@/app/_components/exports/not-ours";
import { ReviewBadge, SampleBadge, StatusBadge, SuppressedBadge } from "@/app/_components/labels/badges";
import { SplitPart } from "@/app/_components/labels/cells";
import { CommentForm } from "@/app/_components/triage/comment-form";
import { Comments } from "@/app/_components/findings/comments";
import { FindingFacts } from "@/app/_components/findings/finding-facts";
import { Sightings, Sites } from "@/app/_components/findings/history";
import { ReviewPicker } from "@/app/_components/triage/review-picker";
import { Consequences, RawReports } from "@/app/_components/report/raw-reports";
import { ReportView } from "@/app/_components/report/report-view";
import { Reproduce } from "@/app/_components/runs/reproduce";
import { Evidence } from "@/app/_components/status/evidence";
import { MachineMatrix } from "@/app/_components/status/machine-matrix";
import { Suppressors } from "@/app/_components/suppressions/suppressors";
import { FindingKeys } from "@/app/_components/triage/finding-keys";
import { MergedList, MergeForm } from "@/app/_components/triage/merging";
import { SplitForm } from "@/app/_components/triage/split-form";
import { ReviewDetails } from "@/app/_components/triage/review-details";
import { Timeline } from "@/app/_components/triage/timeline";
import { BackLink } from "@/app/_components/ui/back-link";
import { Page, PageHeader, Row, ToAside, WithAside } from "@/app/_components/ui/layout";
import { Panel } from "@/app/_components/ui/panel";
import { Time } from "@/app/_components/ui/time";
import { findFindingDetail } from "@/app/_server/domains/findings/detail";
import { listHistory } from "@/app/_server/domains/review/history";
import { readEvidence } from "@/app/_server/domains/status/evidence";
import { sentenceOf } from "@/core/identity/describe";
import { indexSnippets } from "@/core/identity/snippets";
import { testsOf } from "@/core/schema/suite";
import { openProject, type ProjectPageProps } from "../../open-project";
import { commentAction } from "@/app/_components/triage/actions";

export default async function FindingPage({
  params,
  searchParams,
}: ProjectPageProps<{ id: string }>): Promise<ReactNode> {
  const { slug, id } = await params;
  const run = (await searchParams).run?.toString();
  const project = await openProject(slug, "view");
  const detail = (await findFindingDetail(project, id, run)) ?? notFound();
  const { finding, reviewed, shown, comments } = detail;
  // Not a permanent redirect: a merge can be taken back.
  if (finding.id !== id) redirect(finding.url + (run ? `?${new URLSearchParams({ run })}` : ""));
  const [evidence, events] = await Promise.all([readEvidence(project, finding), listHistory(finding.id)]);
  const mergedIds = detail.merged.map(({ id }) => id);
  const report = shown.sites[0]?.report;

  const above = (
    <Row>
      <BackLink href={`/p/${slug}/findings`}>Findings</BackLink>
      <span className="muted">/ #{finding.id}</span>
      <StatusBadge status={finding.status} />
      <ReviewBadge review={finding.review} />
      {finding.suppressed && <SuppressedBadge />}
      {shown.run.source === "sample" && <SampleBadge />}
    </Row>
  );
  const aside = (
    <>
      <Panel title="Review" actions={<FindingKeys finding={finding} />}>
        <DisabledUnless need="triage">
          <ReviewPicker finding={finding}>
            {reviewed && (
              <>
                Set by {reviewed.by}, <Time value={reviewed.at} />.
              </>
            )}
          </ReviewPicker>
          <ReviewDetails finding={finding} mergedIds={mergedIds} />
        </DisabledUnless>
      </Panel>
      <Panel title="Comments" note={comments.length || undefined}>
        <Comments comments={comments} />
        <IfMay need="triage" otherwise={<p className="muted">As a viewer, you cannot review or comment.</p>}>
          <CommentForm ids={[finding.id, ...mergedIds]} save={commentAction.bind(null, slug, finding.id)} />
        </IfMay>
      </Panel>
      <FindingFacts slug={slug} detail={detail} />
      <NotOurs slug={slug} detail={detail} />
      <IfMay need="triage">
        <Panel title="Merge and split">
          <MergedList merged={detail.merged} />
          <MergeForm finding={finding} />
          <SplitForm slug={slug} id={finding.id} />
        </Panel>
      </IfMay>
    </>
  );

  return (
    <Page>
      <PageHeader title={finding.title} above={above} actions={<ToAside>Review and comments</ToAside>}>
        {report && <p>{sentenceOf(report)}</p>}
        {detail.part && <SplitPart part={detail.part} />}
      </PageHeader>
      <WithAside aside={aside}>
        {finding.suppressed && <Suppressors slug={slug} id={finding.id} />}
        {report && (
          <ReportView report={report} sources={{ snippets: indexSnippets(shown.snippets), origin: shown.run.source }} />
        )}
        <Consequences sites={shown.sites} />
        <Reproduce run={shown.run} test={testsOf(shown.sites)[0]} />
        <DebugFinding slug={slug} detail={detail} />
        <Evidence finding={finding} evidence={evidence} defaultBranch={project.defaultBranch} />
        <MachineMatrix matrix={evidence.matrix} />
        <Sightings slug={slug} detail={detail} />
        <Sites sites={detail.sites} />
        <Timeline slug={slug} events={events} />
        <RawReports sites={shown.sites} />
      </WithAside>
    </Page>
  );
}
