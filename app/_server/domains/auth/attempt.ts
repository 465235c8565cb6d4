import { refresh } from "next/cache";
import { Refusal } from "@/app/_server/platform/http/refusal";

/** Runs a server action's change. The page is refreshed after a refusal too, which may be of a stale view. */
export async function attempt<Value>(change: () => Promise<Value>): Promise<{ value?: Value; error?: string }> {
  let result;
  try {
    result = { value: await change() };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    result = { error: error.message };
  }
  refresh();
  return result;
}
