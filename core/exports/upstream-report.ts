// A finding for people outside the team: all that they need to see it again, and no host name or link to the board.
import { sentenceOf } from "../identity/describe";
import { locationFrame } from "../identity/frames";
import { markdownBlock, markdownCode, markdownTable, markdownText } from "../base/markdown";
import { rawTextOf } from "./raw-text";
import type { Report, Snippet } from "../schema/report";
import type { Machine } from "../schema/upload";
import { shellQuote } from "../base/shell";
import { indexSnippets } from "../identity/snippets";
import { clip, plural } from "../base/words";

export interface UpstreamFinding {
  title: string;
  report: Report;
  snippets: Snippet[];
  count: number;
  reproduce: string[];
  commit: string | null;
  /** The kinds of node that saw it. */
  machines: Partial<Record<keyof Machine, string | null>>[];
}

/** Leaves room in the 65,536 characters of an issue on GitHub. */
const MAX_RAW = 40_000;

function sourceBlocks({ report, snippets }: UpstreamFinding): string[] {
  const snippetAt = indexSnippets(snippets);
  const ends = report.accesses.length > 1 ? [0, 1] : [undefined];
  const blocks = ends.flatMap((end) => {
    const frame = locationFrame(report, end);
    if (!frame) return [];
    const snippet = snippetAt(frame.file, frame.line);
    const place = markdownCode(`${snippet?.path ?? frame.file}:${frame.line}`);
    const lines = snippet?.lines.map((text, i) => {
      const number = snippet.firstLine + i;
      return `${number === frame.line ? ">" : " "} ${String(number).padStart(4)}  ${text}`;
    });
    return lines ? `${place}\n\n${markdownBlock(lines.join("\n"), "cuda")}` : place;
  });
  return blocks.length > 0 ? ["## Where", ...new Set(blocks)] : [];
}

const HEADINGS = {
  gpu: "GPU",
  computeCapability: "Compute capability",
  driver: "Driver",
  toolkit: "CUDA toolkit",
  toolVersion: "Tool version",
};

function environmentBlocks({ machines }: UpstreamFinding): string[] {
  const fields = Object.keys(HEADINGS) as (keyof typeof HEADINGS)[];
  const rows = machines
    .filter((machine) => fields.some((field) => machine[field]))
    .map((machine) => fields.map((field) => markdownCode(machine[field] ?? "")));
  return rows.length > 0 ? ["## Seen on", markdownTable(Object.values(HEADINGS), rows)] : [];
}

export function upstreamReport(finding: UpstreamFinding): string {
  const { title, report, count, reproduce, commit } = finding;
  const steps = [...(commit ? [`At commit ${markdownCode(commit)}:`] : []), markdownBlock(shellQuote(reproduce), "sh")];
  const blocks = [
    `# ${markdownText(title)}`,
    markdownText(sentenceOf(report)),
    ...sourceBlocks(finding),
    ...(reproduce.length > 0 ? ["## To reproduce", ...steps] : []),
    ...environmentBlocks(finding),
    `## What ${report.tool} printed`,
    ...(count > 1 ? [`One of ${plural(count, "report")}:`] : []),
    markdownBlock(clip(rawTextOf(report), MAX_RAW)),
  ];
  return `${blocks.join("\n\n")}\n`;
}
