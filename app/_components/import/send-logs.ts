import type { Receipt } from "@/core/schema/upload";
import { type Answer, postTo } from "../call-board";
import type { Logs } from "./log-picker";

/** All as one upload. The bytes go as they are: the board tells gzip and UTF-16 from the content. */
export async function sendLogs(
  slug: string,
  { text, files }: Logs,
  parameters: Record<string, string>,
): Promise<Answer<Receipt>> {
  const body = new FormData();
  if (text.trim()) body.append("log", new Blob([text]), "");
  for (const file of files) {
    try {
      await file.slice(0, 1).arrayBuffer();
    } catch {
      return { error: `“${file.name}” could not be read. It may be a folder, or have changed since it was chosen.` };
    }
    body.append("log", file);
  }
  return postTo(slug, `logs?${new URLSearchParams(parameters)}`, { body });
}
