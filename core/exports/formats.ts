import type { ExportFormat } from "../schema/vocabulary";
import { writeCsv } from "./csv";
import { writeJunit } from "./junit";
import { writeSarif } from "./sarif";
import { type ExportSource, jsonItems, type Writer } from "./source";

async function* writeJson(source: ExportSource): AsyncGenerator<string> {
  const runs = source.runs.map((run) => ({ ...run, complete: run.reasons.length === 0 }));
  yield `{"version":1,"runs":${JSON.stringify(runs)},"findings":[`;
  yield* jsonItems(source, (finding) => finding);
  yield "\n]}\n";
}

export const EXPORTS: Record<ExportFormat, { label: string; extension: string; mediaType: string; write: Writer }> = {
  sarif: { label: "SARIF", extension: "sarif", mediaType: "application/sarif+json", write: writeSarif },
  junit: { label: "JUnit XML", extension: "xml", mediaType: "application/xml", write: writeJunit },
  csv: { label: "CSV", extension: "csv", mediaType: "text/csv", write: writeCsv },
  json: { label: "JSON", extension: "json", mediaType: "application/json", write: writeJson },
};
