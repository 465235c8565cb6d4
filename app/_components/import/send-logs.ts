import type { Receipt } from "@/core/schema/upload";
import { SIGNED_OUT, UNREACHABLE } from "../action-result";
import { withLabels } from "../field-labels";
import type { Logs } from "./log-picker";

export interface Refused {
  code?: string;
  message: string;
}

/** All as one upload. The bytes go as they are: the board tells gzip and UTF-16 from the content. */
export async function sendLogs(
  slug: string,
  { text, files }: Logs,
  parameters: Record<string, string>,
): Promise<Receipt | Refused> {
  const body = new FormData();
  if (text.trim()) body.append("log", new Blob([text]), "");
  for (const file of files) {
    try {
      await file.slice(0, 1).arrayBuffer();
    } catch {
      return { message: `“${file.name}” could not be read. It may be a folder, or have changed since it was chosen.` };
    }
    body.append("log", file);
  }
  try {
    const address = `/api/v1/projects/${encodeURIComponent(slug)}/logs?${new URLSearchParams(parameters)}`;
    const response = await fetch(address, { method: "POST", body });
    return response.ok ? ((await response.json()) as Receipt) : await refusalOf(response);
  } catch {
    return { message: UNREACHABLE };
  }
}

/** A proxy in front of the board may refuse too, and not in JSON. */
async function refusalOf(response: Response): Promise<Refused> {
  if (response.status === 401) return { message: SIGNED_OUT };
  const body = (await response.json().catch(() => null)) as { error?: Refused } | null;
  if (body?.error) return { ...body.error, message: withLabels(body.error.message) };
  return { message: `The server answered ${response.status} ${response.statusText}.` };
}
