// The first call of every server action, which anyone can post to, whatever page it was written for.
import { refresh } from "next/cache";
import { headers } from "next/headers";
import type { Project } from "@/app/_server/platform/db";
import { type ActionResult, SIGNED_OUT } from "@/app/_server/platform/http/action-result";
import { refuseCrossSite } from "@/app/_server/platform/http/cross-site";
import { Refusal } from "@/app/_server/platform/http/refusal";
import { requireProject } from "../projects";
import { getViewer, type Principal } from ".";
import { permit } from "./permit";
import type { BoardNeed, ProjectNeed } from "./roles";

/** The page is refreshed after a refusal too, which may be of a stale view. */
async function attempt<Value>(change: (by: Principal) => Promise<Value>): Promise<ActionResult<Value>> {
  // The server has refused other sites ahead of Next, unless the action was posted to an address of the API.
  refuseCrossSite(await headers());
  const viewer = await getViewer();
  // No redirect and no refresh: either would leave the page, and lose what was typed there.
  if (!viewer) return { error: SIGNED_OUT };
  let result;
  try {
    result = { value: await change(viewer) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    result = { error: error.message };
  }
  refresh();
  return result;
}

export function inProject<Value>(
  slug: string,
  need: ProjectNeed,
  change: (project: Project, by: Principal) => Promise<Value>,
): Promise<ActionResult<Value>> {
  return attempt(async (by) => {
    await permit(by, need, slug);
    return change(await requireProject(slug), by);
  });
}

export function onBoard<Value>(
  need: BoardNeed,
  change: (by: Principal) => Promise<Value>,
): Promise<ActionResult<Value>> {
  return attempt(async (by) => {
    await permit(by, need);
    return change(by);
  });
}
