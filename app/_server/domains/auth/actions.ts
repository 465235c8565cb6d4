// Every server action is made here, since anyone can post to one, whatever page it was written for.
import { refresh } from "next/cache";
import { headers } from "next/headers";
import type { Project } from "@/app/_server/platform/db";
import { type ActionResult, SIGNED_OUT } from "@/app/_server/platform/http/action-result";
import { refuseCrossSite } from "@/app/_server/platform/http/cross-site";
import { Refusal } from "@/app/_server/platform/http/refusal";
import { requireProject } from "../projects";
import { getViewer, type Principal } from ".";
import { permit } from "./permit";
import type { BoardNeed, Need, ProjectNeed } from "./roles";

/** The page is refreshed after a refusal too, which may be of a stale view. */
async function attempt<Value>(
  need: Need,
  slug: string | undefined,
  change: (by: Principal) => Promise<Value>,
): Promise<ActionResult<Value>> {
  // The server has refused other sites ahead of Next, unless the action was posted to an address of the API.
  refuseCrossSite(await headers());
  const viewer = await getViewer();
  // No redirect and no refresh: either would leave the page, and lose what was typed there.
  if (!viewer) return { error: SIGNED_OUT };
  let result;
  try {
    await permit(viewer, need, slug);
    result = { value: await change(viewer) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    result = { error: error.message };
  }
  refresh();
  return result;
}

type Action<Args extends unknown[], Value> = (...args: Args) => Promise<ActionResult<Value>>;

/** Its first argument names the project. */
export function projectAction<Args extends unknown[], Value>(
  need: ProjectNeed,
  change: (call: { slug: string; project: Project; by: Principal }, ...args: Args) => Promise<Value>,
): Action<[slug: string, ...Args], Value> {
  return (slug, ...args) =>
    attempt(need, slug, async (by) => change({ slug, project: await requireProject(slug), by }, ...args));
}

export function boardAction<Args extends unknown[], Value>(
  need: BoardNeed,
  change: (by: Principal, ...args: Args) => Promise<Value>,
): Action<Args, Value> {
  return (...args) => attempt(need, undefined, (by) => change(by, ...args));
}
