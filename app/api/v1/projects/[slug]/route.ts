import { projectRoute, route } from "@/app/_server/entry/route";
import { deleteProject } from "@/app/_server/domains/manage/delete-project";
import { changeSettings, describeSettings } from "@/app/_server/domains/manage/settings";

export const GET = projectRoute("view", ({ project }) => describeSettings(project));

export const PATCH = projectRoute("admin", async ({ project, body, by }) => changeSettings(project, await body(), by));

export const DELETE = route("owner", ({ slug, by }) => deleteProject(slug, by));
