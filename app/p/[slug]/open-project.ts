import { notFound } from "next/navigation";
import { cache } from "react";
import type { SearchParams } from "@/app/_components/list/params";
import { signedInViewer } from "@/app/_server/auth";
import { permit } from "@/app/_server/auth/permit";
import type { ProjectNeed } from "@/app/_server/auth/roles";
import type { Project } from "@/app/_server/db";
import { findProject } from "@/app/_server/projects";

export interface ProjectPageProps<Params = unknown> {
  params: Promise<{ slug: string } & Params>;
  searchParams: Promise<SearchParams>;
}

/** The first call of every page of a project: signs the viewer in, then finds the project. */
export const openProject: (slug: string, need: ProjectNeed) => Promise<Project> = cache(async (slug, need) => {
  await permit(await signedInViewer(), need, slug);
  return (await findProject(slug)) ?? notFound();
});
