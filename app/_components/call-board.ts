import { unstable_rethrow } from "next/navigation";
import { type ActionResult, SIGNED_OUT } from "@/app/_server/platform/http/action-result";
import { withLabels } from "./field-labels";
import { capitalize } from "./format";

/** `code` is the API's name for a refusal. */
export type Answer<Value> = ActionResult<Value> & { code?: string };

const UNREACHABLE = "The board did not answer. Check that it is running, then try again.";

/** Calls a server action. A lost connection becomes a message, rather than an error page that takes the input with it. */
export async function callAction<Value>(action: () => Promise<ActionResult<Value>>): Promise<ActionResult<Value>> {
  try {
    const result = await action();
    return result.error ? { ...result, error: withLabels(result.error) } : result;
  } catch (error) {
    unstable_rethrow(error);
    return { error: UNREACHABLE };
  }
}

/** Posts to a project's API. A proxy in front of the board may refuse too, and not in JSON. */
export async function postTo<Value>(slug: string, path: string, request: RequestInit): Promise<Answer<Value>> {
  try {
    const response = await fetch(`/api/v1/projects/${encodeURIComponent(slug)}/${path}`, {
      ...request,
      method: "POST",
    });
    if (response.ok) return { value: (await response.json()) as Value };
    if (response.status === 401) return { error: SIGNED_OUT };
    const body = (await response.json().catch(() => null)) as { error?: { code: string; message: string } } | null;
    if (body?.error) return { code: body.error.code, error: capitalize(withLabels(body.error.message)) };
    return { error: `The server answered ${response.status} ${response.statusText}.` };
  } catch {
    return { error: UNREACHABLE };
  }
}
