"use server";

import { headers } from "next/headers";
import { redirect } from "next/navigation";
import type { Fields } from "@/app/_components/ui/fields";
import { boardAction } from "@/app/_server/domains/auth/actions";
import { createResetLink } from "@/app/_server/domains/auth/passwords";
import { endOtherLinkSessions } from "@/app/_server/domains/auth/sessions";
import { changeUser, deleteUser, requireUser } from "@/app/_server/domains/auth/users";
import { withOrigin } from "@/app/_server/platform/http/urls";
import { deleteProject } from "@/app/_server/domains/manage/delete-project";
import { createProject } from "@/app/_server/domains/projects";

export const createProjectAction = boardAction("owner", async (_, fields: Fields) => {
  const { slug } = await createProject(fields);
  redirect(`/p/${slug}/members`);
});

export const deleteProjectAction = boardAction("owner", async (by, slug: string) => {
  await deleteProject(slug, by);
  redirect("/admin#deleted");
});

export const setStandingAction = boardAction("owner", async (by, id: string, standing: string) =>
  changeUser(await requireUser(id), { owner: standing === "owner" }, by),
);

export const changeEmailAction = boardAction("owner", async (by, { id = "", email }: Fields) => {
  const user = await changeUser(await requireUser(id), { email }, by);
  return { title: `${user.name} now signs in as ${user.email}` };
});

export const deleteUserAction = boardAction("owner", async (by, id: string) => deleteUser(await requireUser(id), by));

export const endLinkSessionsAction = boardAction("owner", () => endOtherLinkSessions());

export const resetLinkAction = boardAction("owner", async (_, fields: Fields) => {
  const user = await requireUser(fields.id ?? "");
  const { url } = withOrigin(await headers(), await createResetLink(user));
  return { title: `Send this link to ${user.name}. It works once, and is shown only now`, secret: url };
});
