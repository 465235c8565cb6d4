import { redirect } from "next/navigation";
import { openProject, type ProjectPageProps } from "./open-project";

export default async function ProjectPage({ params }: ProjectPageProps): Promise<never> {
  const { slug } = await openProject((await params).slug, "view");
  redirect(`/p/${slug}/findings`);
}
