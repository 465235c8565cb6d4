import type { ReactNode } from "react";
import { titleOf } from "@/core/identity/describe";
import { locationFrame } from "@/core/identity/frames";
import { siteIdOf } from "@/core/identity/site";
import { rawTextOf } from "@/core/exports/raw-text";
import type { Report, Site } from "@/core/schema/report";
import { fileName } from "@/core/base/symbols";
import { plural } from "../format";
import { Output } from "../ui/code";
import { CopyButton } from "../ui/copy-button";
import { Disclosure } from "../ui/disclosure";
import { Panel } from "../ui/panel";

const MAX_LISTED = 20;

function renderReports(items: { report: Report; count: number }[], nameOf: (report: Report) => string): ReactNode {
  return items.slice(0, MAX_LISTED).map(({ report, count }, index) => (
    <Disclosure
      key={index}
      summary={
        <span className="truncate">
          {nameOf(report)} <span className="muted">· {plural(count, "report")}</span>
        </span>
      }
    >
      <Output>{rawTextOf(report)}</Output>
    </Disclosure>
  ));
}

const cutNote = (total: number): string => (total > MAX_LISTED ? `; the first ${MAX_LISTED} of ${total}` : "");

function consequenceName(report: Report): string {
  const frame = locationFrame(report);
  return frame?.file ? `${titleOf(report)} at ${fileName(frame.file)}:${frame.line}` : titleOf(report);
}

/** The errors that followed from a fault, each of which opens to its raw text. */
export function Consequences({ sites }: { sites: Site[] }): ReactNode {
  const consequences = sites.flatMap((site) => site.consequences);
  if (consequences.length === 0) return null;
  return (
    <Panel title="Consequences" note={`These followed from the fault${cutNote(consequences.length)}`} flush>
      {renderReports(consequences, consequenceName)}
    </Panel>
  );
}

function siteName(report: Report): string {
  const id = siteIdOf(report);
  return id ? `PC ${id.pc}: ${report.message}` : report.message;
}

/** The tool's own words: the report that the page tells, then the first report of each other site. */
export function RawReports({ sites: [first, ...others] }: { sites: Site[] }): ReactNode {
  if (!first) return null;
  return (
    <Panel
      title="Raw report"
      note={others.length > 0 && `With the other sites of this run${cutNote(others.length)}`}
      actions={first.report.raw && <CopyButton text={first.report.raw} what="the raw report" />}
      flush
    >
      <Output>{rawTextOf(first.report)}</Output>
      {renderReports(others, siteName)}
    </Panel>
  );
}
