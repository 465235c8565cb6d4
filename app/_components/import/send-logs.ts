import type { Receipt } from "@/core/schema/upload";
import { type Answer, postTo } from "../call-board";
import type { Logs } from "./log-picker";
import type { Fields } from "../ui/fields";

/** All as one upload, whose page it gives. The bytes go as they are: the board tells gzip and UTF-16 from them. */
export async function sendLogs({ text, files }: Logs, { project = "", ...fields }: Fields): Promise<Answer<string>> {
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
  const query = new URLSearchParams(Object.entries(fields).map(([name, value = ""]) => [name, value.trim()]));
  const { value: sent, ...refusal } = await postTo<Receipt>(project, `logs?${query}`, { body });
  return sent ? { value: `/p/${project}/import?runs=${sent.runs.map(({ id }) => id).join(",")}` } : refusal;
}
