import { unstable_rethrow } from "next/navigation";
import { withLabels } from "./field-labels";

/** What a server action answers. Next hides the message of anything thrown, so a refusal comes back as a value. */
export interface ActionResult<Value = unknown> {
  value?: Value;
  error?: string;
}

export const UNREACHABLE = "The board did not answer. Check that it is running, then try again.";
export const SIGNED_OUT = "You are signed out. Nothing here is lost: sign in from another tab, then try again.";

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
