import { BellOff } from "lucide-react";
import type { ReactNode } from "react";
import { IfMay } from "@/app/_components/access/role";
import { plural } from "@/app/_components/format";
import { ExportRules } from "@/app/_components/suppressions/export-rules";
import { ImportRules } from "@/app/_components/suppressions/import-rules";
import { RuleForm } from "@/app/_components/suppressions/rule-form";
import { RulesTable } from "@/app/_components/suppressions/rules-table";
import { EmptyState } from "@/app/_components/ui/empty-state";
import { Page, PageHeader, WithAside } from "@/app/_components/ui/layout";
import { Panel } from "@/app/_components/ui/panel";
import { findFindingDetail } from "@/app/_server/domains/findings/detail";
import { listRules, type RuleItem } from "@/app/_server/domains/suppressions/list";
import { RULE_FILE } from "@/core/suppressions/formats";
import { suggestSelector } from "@/core/suppressions/suggest";
import { openProject, type ProjectPageProps } from "../open-project";

function tally(rules: RuleItem[]): string {
  const idle = (["unused", "expired"] as const).flatMap((state) => {
    const count = rules.filter((rule) => rule.state === state).length;
    return count > 0 ? `${count} ${state}` : [];
  });
  return [plural(rules.length, "rule"), ...idle].join(", ");
}

export default async function SuppressionsPage({ params, searchParams }: ProjectPageProps): Promise<ReactNode> {
  const project = await openProject((await params).slug, "view");
  const { slug } = project;
  const finding = (await searchParams).finding?.toString() ?? "";
  const report = (await findFindingDetail(project, finding))?.shown.sites[0]?.report;
  const rules = await listRules(project);

  const aside = (
    <>
      <IfMay need="triage">
        <Panel title="Import">
          <ImportRules slug={slug} />
        </Panel>
      </IfMay>
      {rules.length > 0 && <ExportRules project={project} />}
    </>
  );
  return (
    <Page>
      <PageHeader title="Suppressions">
        <p className="muted">A suppressed finding fails no job. It stays on the board, and is still counted.</p>
      </PageHeader>
      <WithAside aside={aside}>
        <IfMay need="triage">
          <Panel title="New rule" note={report && `From finding #${finding}`}>
            <RuleForm key={finding} slug={slug} suggested={report && suggestSelector(report)} />
          </Panel>
        </IfMay>
        <Panel title="Rules" note={rules.length > 0 && tally(rules)} flush>
          {rules.length > 0 ? (
            <RulesTable slug={slug} rules={rules} />
          ) : (
            <EmptyState icon={BellOff} title="Nothing is suppressed">
              <p>
                A triager can add a rule here. Or commit <code>{RULE_FILE}</code>, which works with no board too.
              </p>
            </EmptyState>
          )}
        </Panel>
      </WithAside>
    </Page>
  );
}
