import { visibleTo } from "@/app/_server/domains/auth/permit";
import { created, route } from "@/app/_server/entry/route";
import { createProject, describeProject, listProjects } from "@/app/_server/domains/projects";

export const GET = route("member", async ({ by }) => (await listProjects(visibleTo(by))).map(describeProject));

export const POST = route("owner", async ({ body }) => created(describeProject(await createProject(await body()))));
