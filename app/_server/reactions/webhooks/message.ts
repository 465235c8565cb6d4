// A webhook's body: facts for a program, and the same as `text` and `blocks` for Slack, which ignores the rest.
import type { Location } from "@/core/schema/upload";
import { clip, formatNumber, plural, shortCommit } from "@/core/base/words";

export interface WebhookFinding {
  id: string;
  change: "new" | "regressed";
  title: string;
  location: Location | null;
  url: string;
}

/** As it waits in the queue, with paths for URLs. */
export type WebhookEvent =
  | { event: "test" }
  | {
      event: "findings";
      branch: string;
      commit: string | null;
      totals: { new: number; regressed: number };
      /** The first hundred, regressions first. */
      findings: WebhookFinding[];
    };

const SHOWN_IN_SLACK = 10;
const MAX_TEXT = 200;

// Slack parses nothing in rich text, so a symbol needs no escapes there and can mention nobody.
const words = (text: string, style?: object): object => ({ type: "text", text: clip(text, MAX_TEXT), style });
const link = (text: string, url: string): object => ({ type: "link", text: clip(text, MAX_TEXT), url });
const section = (...elements: object[]): object => ({ type: "rich_text_section", elements });

export function webhookBody(event: WebhookEvent, id: string, project: string, origin: string): object {
  const url = `${origin}/p/${project}/findings`;
  const common = { id, project, url };
  if (event.event === "test") return { ...event, ...common, text: `Raceboard can reach this webhook for ${project}.` };

  const { totals, branch, commit } = event;
  const findings = event.findings.map((finding) => ({ ...finding, url: origin + finding.url }));
  const counts = (["new", "regressed"] as const).filter((change) => totals[change] > 0);
  const headline = `${counts.map((change) => plural(totals[change], `${change} finding`)).join(" and ")} in ${project}`;
  const place = words(commit ? `${branch} at ${shortCommit(commit)}` : branch, { code: true });
  const more = totals.new + totals.regressed - SHOWN_IN_SLACK;
  const elements = [
    section(words(headline, { bold: true }), words(" on "), place),
    { type: "rich_text_list", style: "bullet", elements: findings.slice(0, SHOWN_IN_SLACK).map(findingLine) },
    ...(more > 0 ? [section(link(`… and ${formatNumber(more)} more`, url))] : []),
  ];
  // `text` is parsed for markup, so it holds nothing from an upload.
  return { ...event, ...common, findings, text: `${headline}: ${url}`, blocks: [{ type: "rich_text", elements }] };
}

function findingLine({ change, title, location, url }: WebhookFinding): object {
  const place = location ? [words(" at "), words(`${location.file}:${location.line}`, { code: true })] : [];
  return section(link(title, url), ...place, ...(change === "regressed" ? [words(" (regressed)")] : []));
}
