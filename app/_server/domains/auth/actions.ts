// The first call of every server action, which anyone can post to, whatever page it was written for.
import { headers } from "next/headers";
import type { ActionResult } from "@/app/_components/action-result";
import type { Project } from "@/app/_server/platform/db";
import { refuseCrossSite } from "@/app/_server/platform/http/cross-site";
import { requireProject } from "../projects";
import { type Principal, signedInViewer } from ".";
import { attempt } from "./attempt";
import { permit } from "./permit";
import type { BoardNeed, ProjectNeed } from "./roles";

/** The server has refused other sites ahead of Next, unless the action was posted to an address of the API. */
async function actor(): Promise<Principal> {
  refuseCrossSite(await headers());
  return signedInViewer();
}

export async function inProject<Value>(
  slug: string,
  need: ProjectNeed,
  change: (project: Project, by: Principal) => Promise<Value>,
): Promise<ActionResult<Value>> {
  const viewer = await actor();
  return attempt(async () => {
    await permit(viewer, need, slug);
    return change(await requireProject(slug), viewer);
  });
}

export async function onBoard<Value>(
  need: BoardNeed,
  change: (by: Principal) => Promise<Value>,
): Promise<ActionResult<Value>> {
  const viewer = await actor();
  return attempt(async () => {
    await permit(viewer, need);
    return change(viewer);
  });
}
