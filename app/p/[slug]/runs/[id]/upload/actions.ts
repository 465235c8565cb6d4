"use server";

import { redirect } from "next/navigation";
import { projectAction } from "@/app/_server/domains/auth/actions";
import { removeUpload } from "@/app/_server/domains/manage/remove-upload";

export const removeUploadAction = projectAction("admin", async ({ project, by }, id: string) => {
  await removeUpload(project, id, by);
  redirect(`/p/${project.slug}/changes`);
});
