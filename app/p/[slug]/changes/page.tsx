import { History } from "lucide-react";
import type { ReactNode } from "react";
import { Pager } from "@/app/_components/list/pager";
import { sliceOf } from "@/app/_components/list/params";
import { ChangeList } from "@/app/_components/settings/change-list";
import { EmptyState } from "@/app/_components/ui/empty-state";
import { Page, PageHeader } from "@/app/_components/ui/layout";
import { Panel } from "@/app/_components/ui/panel";
import { listChanges } from "@/app/_server/domains/manage/record";
import { openProject, type ProjectPageProps } from "../open-project";

export default async function ChangesPage({ params, searchParams }: ProjectPageProps): Promise<ReactNode> {
  const project = await openProject((await params).slug, "view");
  const given = await searchParams;
  const { items, total } = await listChanges(project, sliceOf(given));
  return (
    <Page narrow>
      <PageHeader title="Changes to the project" />
      <Panel flush>
        {items.length > 0 ? (
          <ChangeList items={items} />
        ) : (
          <EmptyState icon={History} title="None yet">
            Removed uploads, retired targets and changed settings are listed here.
          </EmptyState>
        )}
      </Panel>
      {total > 0 && <Pager given={given} total={total} noun="change" />}
    </Page>
  );
}
