import { BellOff } from "lucide-react";
import type { ReactNode } from "react";
import { findingMarkdown } from "@/app/_server/reactions/exports/upstream";
import type { FindingDetail } from "@/app/_server/domains/findings/detail";
import { IfMay } from "../access/role";
import { ButtonLink } from "../ui/button";
import { CopyButton } from "../ui/copy-button";
import { Row } from "../ui/layout";
import { Panel } from "../ui/panel";
import { DownloadLink } from "./download-link";

/** What to do about a finding that is someone else's to fix. */
export async function NotOurs({ slug, detail }: { slug: string; detail: FindingDetail }): Promise<ReactNode> {
  const { id, suppressed } = detail.finding;
  return (
    <Panel title="Report or suppress">
      <Row spread>
        <DownloadLink slug={slug} path={`findings/${id}/markdown`}>
          Markdown report
        </DownloadLink>
        <CopyButton text={await findingMarkdown(detail)} what="the Markdown report" />
      </Row>
      {!suppressed && (
        <IfMay need="triage">
          <ButtonLink href={`/p/${slug}/suppressions?finding=${id}`}>
            <BellOff /> Suppress with a rule
          </ButtonLink>
        </IfMay>
      )}
    </Panel>
  );
}
