import type { IncomingMessage } from "node:http";
import { conclusionOf } from "@/agent/delivery/conclusion";
import type { ExportFormat } from "@/core/schema/vocabulary";
import { annotate } from "@/agent/context/annotate";
import { resolveWhere } from "@/agent/context/where";
import { askBoard } from "@/agent/delivery/request";
import { EXIT, UsageError } from "@/agent/shared/exit";
import { exportResult } from "@/agent/delivery/export-result";
import { parseFindingRef } from "../finding-ref";
import { writeOutput } from "@/agent/shared/output-file";
import { loadRules, type RuleFileOptions } from "@/agent/context/rule-file";
import { readRuns } from "./import";

export interface ExportOptions extends RuleFileOptions {
  format: ExportFormat | "markdown";
  output?: string;
  project?: string;
  /** The findings list's query string. */
  filter?: string;
  finding?: string;
}

/** Exports what some logs hold, with no board, or with no logs what the board holds. */
export async function exportFindings(logs: string[], options: ExportOptions): Promise<number> {
  const { format, output, filter, finding } = options;
  if ((format === "markdown") !== (finding !== undefined)) {
    throw new UsageError("--format markdown and --finding go together: a report tells one finding");
  }
  const where = await resolveWhere({ project: options.project });
  if (logs.length === 0) {
    await writeOutput(await askTheBoard(where.revision.project, options), output);
    return EXIT.ok;
  }
  if (format === "markdown" || filter)
    throw new UsageError("--finding and --filter ask the board: name no log with them");
  const rules = await loadRules(options, where);
  const runs = await annotate(await readRuns(logs, where.root), where, true);
  await exportResult(conclusionOf(runs, null, rules), { format, file: output });
  return EXIT.ok;
}

function askTheBoard(project: string, { format, filter = "", finding }: ExportOptions): Promise<IncomingMessage> {
  if (finding !== undefined) {
    const ref = parseFindingRef(finding);
    return askBoard(ref.project ?? project, `findings/${ref.id}/markdown`);
  }
  const query = new URLSearchParams(URL.canParse(filter) ? new URL(filter).search : filter);
  query.set("format", format);
  return askBoard(project, `export?${query.toString()}`);
}
