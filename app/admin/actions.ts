"use server";

import { headers } from "next/headers";
import { redirect } from "next/navigation";
import type { Told } from "@/app/_components/access/action-form";
import type { Fields } from "@/app/_components/ui/fields";
import { onBoard } from "@/app/_server/domains/auth/actions";
import { createResetLink } from "@/app/_server/domains/auth/passwords";
import { endOtherLinkSessions } from "@/app/_server/domains/auth/sessions";
import { changeUser, deleteUser, requireUser } from "@/app/_server/domains/auth/users";
import type { ActionResult } from "@/app/_server/platform/http/action-result";
import { withOrigin } from "@/app/_server/platform/http/urls";
import { deleteProject } from "@/app/_server/domains/manage/delete-project";
import { createProject } from "@/app/_server/domains/projects";

export async function createProjectAction(fields: Fields): Promise<ActionResult<Told>> {
  return onBoard("owner", async () => {
    const { slug } = await createProject(fields);
    redirect(`/p/${slug}/members`);
  });
}

export async function deleteProjectAction(slug: string): Promise<ActionResult> {
  return onBoard("owner", async (by) => {
    await deleteProject(slug, by);
    redirect("/admin#deleted");
  });
}

export async function setStandingAction(id: string, standing: string): Promise<ActionResult> {
  return onBoard("owner", async (by) => changeUser(await requireUser(id), { owner: standing === "owner" }, by));
}

export async function changeEmailAction({ id = "", email }: Fields): Promise<ActionResult<Told>> {
  return onBoard("owner", async (by) => {
    const user = await changeUser(await requireUser(id), { email }, by);
    return { title: `${user.name} now signs in as ${user.email}` };
  });
}

export async function deleteUserAction(id: string): Promise<ActionResult> {
  return onBoard("owner", async (by) => deleteUser(await requireUser(id), by));
}

export async function endLinkSessionsAction(): Promise<ActionResult> {
  return onBoard("owner", endOtherLinkSessions);
}

export async function resetLinkAction(fields: Fields): Promise<ActionResult<Told>> {
  return onBoard("owner", async () => {
    const user = await requireUser(fields.id ?? "");
    const { url } = withOrigin(await headers(), await createResetLink(user));
    return { title: `Send this link to ${user.name}. It works once, and is shown only now`, secret: url };
  });
}
