import type { ReactNode } from "react";
import { findingPath, runPath } from "@/app/_server/platform/http/urls";
import type { HistoryEvent } from "@/app/_server/domains/review/history";
import { Link } from "../ui/link";
import { Panel } from "../ui/panel";
import { Time } from "../ui/time";
import { describeEdit } from "./words";

function whatHappened(slug: string, { type, runId, detail }: HistoryEvent): ReactNode {
  const run = runId && (
    <>
      {" "}
      by <Link href={runPath(slug, runId)}>run #{runId}</Link>
    </>
  );
  const other = detail.other && <Link href={findingPath(slug, detail.other)}>#{detail.other}</Link>;
  switch (type) {
    case "new":
      return <>First seen{run}</>;
    case "fixed":
      return <>Shown to be fixed{run}</>;
    case "regressed":
      return <>Shown to have regressed{run}</>;
    case "reopened":
      return <>Shown not to be fixed after all{run}</>;
    case "edited":
      return describeEdit(detail.after ?? {});
    case "merged":
      return detail.after ? <>merged this into {other}</> : <>merged {other} into this</>;
    case "unmerged":
      return detail.after ? <>took this out of {other}</> : <>took {other} out of this</>;
    case "split":
      return detail.part ? (
        <>
          split the {detail.part.by} <code>{detail.part.value}</code> off as {other}
        </>
      ) : (
        <>split this off {other}</>
      );
  }
}

export function Timeline({ slug, events }: { slug: string; events: HistoryEvent[] }): ReactNode {
  if (events.length === 0) return null;
  return (
    <Panel title="History" note="Newest first">
      <ol className="rows">
        {events.map((event, index) => (
          <li key={index} className="event">
            <p>
              {event.actor && <strong>{event.actor} </strong>}
              {whatHappened(slug, event)}
              {event.detail.undo && <span className="muted"> (an undo)</span>}
            </p>
            <Time value={event.at} />
          </li>
        ))}
      </ol>
    </Panel>
  );
}
