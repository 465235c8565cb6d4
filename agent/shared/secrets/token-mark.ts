import { createHmac } from "node:crypto";

/** Tells an agent's token again, and gives nothing of it away. Undefined for any other kind. */
export function markOf(token: string | undefined): string | undefined {
  const trimmed = token?.trim();
  if (!trimmed?.startsWith("rba_")) return undefined;
  return createHmac("sha256", trimmed).update("the project of this token").digest("hex").slice(0, 16);
}
