import { Server } from "lucide-react";
import type { ReactNode } from "react";
import { Pager } from "@/app/_components/list/pager";
import { sliceOf } from "@/app/_components/list/params";
import { NODE_COLUMNS } from "@/app/_components/nodes/node-columns";
import { Command } from "@/app/_components/ui/code";
import { EmptyState } from "@/app/_components/ui/empty-state";
import { Page, PageHeader } from "@/app/_components/ui/layout";
import { Panel } from "@/app/_components/ui/panel";
import { Table } from "@/app/_components/ui/table";
import { listNodes } from "@/app/_server/domains/nodes/list";
import { openProject, type ProjectPageProps } from "../open-project";

export default async function NodesPage({ params, searchParams }: ProjectPageProps): Promise<ReactNode> {
  const project = await openProject((await params).slug, "view");
  const given = await searchParams;
  const { items, total } = await listNodes(project, sliceOf(given));
  return (
    <Page>
      <PageHeader title="Nodes" />
      <Panel flush>
        {total > 0 ? (
          <Table label="Nodes" columns={NODE_COLUMNS} items={items} />
        ) : (
          <EmptyState icon={Server} title="No node has reported">
            <p>A node is listed once it has uploaded a run. To see whether one is ready, run this on it:</p>
            <Command>{`raceboard doctor --project ${project.slug}`}</Command>
          </EmptyState>
        )}
      </Panel>
      <Pager given={given} total={total} noun="node" />
    </Page>
  );
}
