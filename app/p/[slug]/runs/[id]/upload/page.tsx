import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { IfMay } from "@/app/_components/access/role";
import { plural } from "@/app/_components/format";
import { Pager } from "@/app/_components/list/pager";
import { sliceOf } from "@/app/_components/list/params";
import { RunsTable } from "@/app/_components/runs/runs-table";
import { describeUpload, UploadWork } from "@/app/_components/settings/upload-work";
import { BackLink } from "@/app/_components/ui/back-link";
import { ConfirmButton } from "@/app/_components/ui/confirm";
import { Page, PageHeader, Row } from "@/app/_components/ui/layout";
import { Panel } from "@/app/_components/ui/panel";
import { Time } from "@/app/_components/ui/time";
import { readUploadOfRun, type UploadSummary } from "@/app/_server/domains/manage/upload-summary";
import { findRuns } from "@/app/_server/domains/runs";
import { runPath } from "@/app/_server/platform/http/urls";
import { openProject, type ProjectPageProps } from "../../../open-project";
import { removeUploadAction } from "./actions";

function consequencesOf({ runs, findings: { only, shared }, work, transcripts }: UploadSummary): string {
  return [
    `This deletes ${plural(runs, "run")}${only > 0 ? ` and ${plural(only, "finding")} that no other upload saw` : ""}.`,
    shared > 0 && `It takes its reports out of ${plural(shared, "other finding")}.`,
    "Statuses and pull requests are judged again without it.",
    work.length + transcripts.length > 0 && "What people wrote of them is kept among the project’s changes.",
  ]
    .filter(Boolean)
    .join(" ");
}

export default async function UploadPage({
  params,
  searchParams,
}: ProjectPageProps<{ id: string }>): Promise<ReactNode> {
  const { slug, id } = await params;
  const project = await openProject(slug, "view");
  const { summary, runIds } = (await readUploadOfRun(project, id)) ?? notFound();
  const given = await searchParams;
  const { skip, take } = sliceOf(given);
  const runs = await findRuns(project, runIds.slice(skip, skip + take).map(String));
  return (
    <Page>
      <PageHeader
        title={`Upload of ${describeUpload(summary)}`}
        above={
          <Row>
            <BackLink href={runPath(slug, id)}>Run #{id}</BackLink>
          </Row>
        }
      >
        <p className="muted">
          <code>{summary.id}</code> arrived <Time value={summary.receivedAt} />.
        </p>
      </PageHeader>
      <Panel title="Runs" flush>
        <RunsTable slug={slug} runs={runs} />
      </Panel>
      {runs.length < runIds.length && <Pager given={given} total={runIds.length} noun="run" />}
      <Panel title="Remove this upload" note="If it was sent to the wrong project, branch or target">
        <p>{consequencesOf(summary)}</p>
        <UploadWork {...summary} />
        <IfMay need="admin" otherwise={<p className="muted">An admin of the project can remove it.</p>}>
          <Row>
            <ConfirmButton verb="Remove" what="this upload" action={removeUploadAction.bind(null, slug, summary.id)}>
              {consequencesOf(summary)} It cannot be undone.
            </ConfirmButton>
          </Row>
        </IfMay>
      </Panel>
    </Page>
  );
}
