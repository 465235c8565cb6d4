import { forbidden, notFound } from "next/navigation";
import { cache } from "react";
import type { SearchParams } from "@/app/_components/list/params";
import { viewerRole } from "@/app/_server/auth";
import { meets, type ProjectNeed } from "@/app/_server/auth/roles";
import type { Project } from "@/app/_server/db";
import { findProject } from "@/app/_server/projects";

export interface ProjectPageProps<Params = unknown> {
  params: Promise<{ slug: string } & Params>;
  searchParams: Promise<SearchParams>;
}

/** The first call of every page of a project: signs the viewer in, checks their role, and finds the project. */
export const openProject: (slug: string, need: ProjectNeed) => Promise<Project> = cache(async (slug, need) => {
  const role = (await viewerRole(slug)) ?? notFound();
  if (!meets(role, need)) forbidden();
  return (await findProject(slug)) ?? notFound();
});
