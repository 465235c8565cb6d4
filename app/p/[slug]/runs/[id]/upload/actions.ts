"use server";

import { redirect } from "next/navigation";
import { inProject } from "@/app/_server/domains/auth/actions";
import { removeUpload } from "@/app/_server/domains/manage/remove-upload";
import type { ActionResult } from "@/app/_server/platform/http/action-result";

export async function removeUploadAction(slug: string, id: string): Promise<ActionResult> {
  return inProject(slug, "admin", async (project, by) => {
    await removeUpload(project, id, by);
    redirect(`/p/${project.slug}/changes`);
  });
}
