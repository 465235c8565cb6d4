import { headers } from "next/headers";
import { forbidden, notFound, redirect } from "next/navigation";
import { cache } from "react";
import type { QueryProps } from "@/app/_components/list/params";
import { viewerRole } from "@/app/_server/domains/auth";
import { meets, type ProjectNeed } from "@/app/_server/domains/auth/roles";
import type { Project } from "@/app/_server/platform/db";
import { findProject } from "@/app/_server/domains/projects";
import { onSitePath, REQUESTED_PATH_HEADER } from "@/app/_server/platform/http/urls";

export interface ProjectPageProps<Params = unknown> extends QueryProps {
  params: Promise<{ slug: string } & Params>;
}

/** The first call of every page of a project: signs the viewer in, checks their role, and finds the project. */
export const openProject: (slug: string, need: ProjectNeed) => Promise<Project> = cache(async (slug, need) => {
  const role = await viewerRole(slug);
  // The layout turns an outsider away first. It is not rendered again for someone who was removed with a page open.
  if (!role || !meets(role, need)) forbidden();
  const project = (await findProject(slug)) ?? notFound();
  if (project.slug === slug) return project;
  // Not a permanent redirect: a former name can be released.
  const path = onSitePath((await headers()).get(REQUESTED_PATH_HEADER));
  redirect(path.replace(/^(\/p\/[^/?]*)?/, `/p/${project.slug}`));
});
