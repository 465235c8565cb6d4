import type { ReactNode } from "react";
import type { FindingItem } from "@/app/_server/domains/findings/list";
import type { FindingEvidence, Landmark, LaneEvidence } from "@/app/_server/domains/status/evidence";
import { formatNumber, plural, shortCommit } from "../format";
import { Badge } from "../ui/badge";
import { Facts } from "../ui/facts";
import { Panel } from "../ui/panel";
import { Table, type TableColumn } from "../ui/table";
import { Time } from "../ui/time";
import styles from "./status.module.css";

const remaining = ({ needed, clean }: LaneEvidence): number => Math.max(0, needed - clean);

function hitRate(lanes: LaneEvidence[]): string {
  const hits = lanes.reduce((sum, lane) => sum + lane.hits, 0);
  const runs = lanes.reduce((sum, lane) => sum + lane.misses, hits);
  return `${Math.max(1, Math.floor((100 * hits) / runs))}% (${formatNumber(hits)} of ${plural(runs, "run")})`;
}

function commitOf(landmark: Landmark | null): ReactNode {
  if (!landmark) return null;
  if (!landmark.commit)
    return (
      <>
        No commit, <Time value={landmark.at} />
      </>
    );
  return <code title={landmark.commit}>{shortCommit(landmark.commit)}</code>;
}

const COLUMNS: TableColumn<LaneEvidence>[] = [
  {
    header: "Seen by",
    cell: ({ target, tool, shard, settings }) => (
      <>
        {target} <span className="muted">{shard ? `${tool}, shard ${shard}` : tool}</span>{" "}
        {settings.length > 0 && <code>{settings.join(" ")}</code>}
      </>
    ),
  },
  { header: "GPU", width: "md", cell: ({ gpu }) => <span className="muted">{gpu ?? "Any"}</span> },
  { header: "Hit rate", width: "md", hideAt: "narrow", cell: (lane) => hitRate([lane]) },
  {
    header: "Clean runs since",
    width: "sm",
    numeric: true,
    cell: (lane) => (
      <Badge tone={remaining(lane) === 0 ? "success" : "neutral"}>
        {Math.min(lane.clean, lane.needed)} of {lane.needed}
      </Badge>
    ),
  },
];

function summaryOf({ status }: FindingItem, lanes: LaneEvidence[], branch: string): string {
  if (lanes.length === 0) return `Not seen on ${branch}. Only runs of ${branch} change a status.`;
  if (status === "fixed") return `Complete runs on ${branch} of everything that saw it no longer do.`;
  const left = lanes.reduce((sum, lane) => sum + remaining(lane), 0);
  const needs = `To be called fixed it needs ${plural(left, "more clean run")} on ${branch}: complete, unfiltered, and of a later commit than its last sighting.`;
  if (lanes.some(({ sampled }) => sampled)) return `${needs} Its detector samples, so one clean run proves little.`;
  return lanes.some(({ misses }) => misses > 0)
    ? `${needs} It is flaky, or depends on the toolkit, so one clean run proves little.`
    : needs;
}

interface EvidenceProps {
  finding: FindingItem;
  evidence: FindingEvidence;
  defaultBranch: string;
}

export function Evidence({ finding, evidence, defaultBranch }: EvidenceProps): ReactNode {
  const { lanes, lastGood, firstBad, fixedIn } = evidence;
  return (
    <Panel title="Status" flush>
      <div className={styles.summary}>
        <Facts
          inline
          facts={[
            ["First seen", <Time key="first" value={finding.firstSeenAt} />],
            ["Last seen", <Time key="last" value={finding.lastSeenAt} />],
            ["Last good commit", firstBad && (commitOf(lastGood) ?? "None known")],
            ["First bad commit", commitOf(firstBad)],
            ["Fixed as of", commitOf(fixedIn)],
            ["Hit rate", lanes.length > 0 && hitRate(lanes)],
          ]}
        />
        <p>{summaryOf(finding, lanes, defaultBranch)}</p>
      </div>
      {lanes.length > 0 && (
        <Table
          label="What must stop seeing it"
          columns={COLUMNS}
          items={lanes.toSorted((a, b) => remaining(b) - remaining(a))}
        />
      )}
    </Panel>
  );
}
