import type { ReactNode } from "react";
import { shortCommit } from "@/app/_components/format";
import { Pager } from "@/app/_components/list/pager";
import { sliceOf } from "@/app/_components/list/params";
import { CheckFindings, CheckGaps, GROUP_TITLES } from "@/app/_components/overview/check";
import { ButtonLink, ViewLink } from "@/app/_components/ui/button";
import { Page, PageHeader, Row } from "@/app/_components/ui/layout";
import { Panel } from "@/app/_components/ui/panel";
import { parseId, storableText } from "@/app/_server/platform/db/storable";
import { comparePath } from "@/app/_server/platform/http/urls";
import { checkCommit } from "@/app/_server/reactions/forge/check";
import { GROUPS, headlineOf } from "@/core/check/check";
import { openProject, type ProjectPageProps } from "../open-project";

/** Where a pull request's comment and status lead. It is told from the same check, so it has the same numbers. */
export default async function CheckPage({ params, searchParams }: ProjectPageProps): Promise<ReactNode> {
  const project = await openProject((await params).slug, "view");
  const given = await searchParams;
  const commit = given.commit ? storableText(given.commit.toString()) : null;
  const pr = parseId(given.pr?.toString() ?? "");
  const check = await checkCommit({ project, origin: "", sourceBrowser: "", commit, pr, rows: sliceOf(given) });
  const groups = GROUPS.filter((group) => check.findings[group].total > 0);
  const group = groups.find((each) => each === given.group) ?? groups[0];
  const subject = [pr && `pull request ${pr}`, commit && `commit ${shortCommit(commit)}`].filter(Boolean).join(", ");

  const compare = commit && (
    <ButtonLink href={comparePath(project.slug, project.defaultBranch, commit)}>
      Compare with {project.defaultBranch}
    </ButtonLink>
  );
  return (
    <Page>
      <PageHeader
        title={headlineOf(check)}
        above={<span className="muted">The check of {subject || "runs with no commit"}</span>}
        actions={compare}
      />
      {group && (
        <>
          <Row>
            {groups.map((each) => (
              <ViewLink key={each} href={`${check.url}&group=${each}`} current={each === group}>
                {GROUP_TITLES[each]} ({check.findings[each].total})
              </ViewLink>
            ))}
          </Row>
          <Panel flush>
            <CheckFindings group={group} findings={check.findings[group].shown} />
          </Panel>
          <Pager given={given} total={check.findings[group].total} noun="finding" />
        </>
      )}
      <CheckGaps check={check} />
    </Page>
  );
}
