import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { WithRole } from "@/app/_components/access/role";
import { FailingDeliveries } from "@/app/_components/settings/failing-deliveries";
import { LiveUpdates } from "@/app/_components/shell/live-updates";
import { ProjectNav } from "@/app/_components/shell/project-nav";
import { TopBar } from "@/app/_components/shell/top-bar";
import { requireViewer, viewerRole } from "@/app/_server/domains/auth";
import { visibleTo } from "@/app/_server/domains/auth/permit";
import { activityOf } from "@/app/_server/domains/overview/activity";
import { listProjects } from "@/app/_server/domains/projects";
import { openProject, type ProjectPageProps } from "./open-project";

type Props = Pick<ProjectPageProps, "params"> & { children: ReactNode };

export default async function ProjectLayout({ params, children }: Props): Promise<ReactNode> {
  const { slug } = await params;
  const role = (await viewerRole(slug)) ?? notFound();
  const project = await openProject(slug, "view");
  const slugs = (await listProjects(visibleTo(await requireViewer("member")))).map((each) => each.slug);
  return (
    <WithRole role={role}>
      <TopBar>
        <ProjectNav slug={slug} slugs={slugs} />
        {role === "admin" && <FailingDeliveries project={project} />}
      </TopBar>
      <LiveUpdates slug={slug} activity={await activityOf(project)} />
      {children}
    </WithRole>
  );
}
