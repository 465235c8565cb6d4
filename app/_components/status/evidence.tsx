import type { ReactNode } from "react";
import type { FindingItem } from "@/app/_server/domains/findings/list";
import type { FindingEvidence, Landmark, WatchEvidence } from "@/app/_server/domains/status/evidence";
import { someOf, testsOf } from "@/core/schema/suite";
import { formatNumber, plural, shortCommit } from "../format";
import { Badge } from "../ui/badge";
import { Facts } from "../ui/facts";
import { Panel } from "../ui/panel";
import { Table, type TableColumn } from "../ui/table";
import { Time } from "../ui/time";

const remaining = ({ needed, clean }: WatchEvidence): number => Math.max(0, needed - clean);

function hitRate(watches: WatchEvidence[]): string {
  const hits = watches.reduce((sum, { hits }) => sum + hits, 0);
  const runs = watches.reduce((sum, { misses }) => sum + misses, hits);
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

const COLUMNS: TableColumn<WatchEvidence>[] = [
  {
    header: "Seen by",
    cell: ({ target, tool, shard, ranks, settings, narrowing, tests }) => (
      <>
        {target} <span className="muted">{shard ? `${tool}, shard ${shard}` : tool}</span>{" "}
        {ranks > 1 && <span className="muted">with {plural(ranks, "rank")} </span>}
        {tests.length > 0 && (
          <span className="muted">
            in <code>{someOf(tests)}</code>{" "}
          </span>
        )}
        {settings.length > 0 && <code>{settings.join(" ")}</code>}{" "}
        {Object.entries(narrowing).map(([name, value]) => (
          <span key={name} className="muted">
            within <code>{`${name}${name.startsWith("-") ? " " : "="}${value}`}</code>{" "}
          </span>
        ))}
      </>
    ),
  },
  { header: "GPU", width: "md", cell: ({ gpu }) => <span className="muted">{gpu ?? "Any"}</span> },
  { header: "Hit rate", width: "md", hideAt: "narrow", cell: (watch) => hitRate([watch]) },
  {
    header: "Clean runs since",
    width: "sm",
    numeric: true,
    cell: (watch) => (
      <Badge tone={remaining(watch) === 0 ? "success" : "neutral"}>
        {Math.min(watch.clean, watch.needed)} of {watch.needed}
      </Badge>
    ),
  },
];

function testsNeeded(watches: WatchEvidence[]): string {
  const tests = testsOf(watches);
  if (tests.length === 0 || watches.some(({ needsWholeRun }) => needsWholeRun)) {
    return tests.length === 0
      ? "and with no device fault or newly skipped test."
      : `with no failure or fault, and with ${someOf(tests)} not skipped.`;
  }
  return `and with ${someOf(tests)} run to the end and passing. What the other tests do does not count.`;
}

function summaryOf({ status }: FindingItem, { watches, onDefaultBranch }: FindingEvidence, branch: string): string {
  if (status === "retired") return "Only targets or GPUs that no longer run have seen it, so nothing checks for it.";
  if (status === "fixed") return `Every target that showed it has since run on ${branch} without it.`;
  if (watches.length === 0) return `Not seen on ${branch}. Only runs of ${branch} change a status.`;
  if (!onDefaultBranch) {
    return `Seen only in code that nothing proves to be ${branch}'s, such as local changes, so it is not known there. A whole check of a later commit of ${branch} closes it.`;
  }
  const left = Math.max(
    1,
    watches.reduce((sum, watch) => sum + remaining(watch), 0),
  );
  const runs = `To be called fixed it needs ${plural(left, "more clean run")} on ${branch}, of a later commit than its last sighting: in every rank and shard, with no narrower filter`;
  const needs = `${runs}, ${testsNeeded(watches)}`;
  if (watches.some(({ sampled }) => sampled)) return `${needs} Its detector samples, so one clean run proves little.`;
  return watches.some(({ misses }) => misses > 0)
    ? `${needs} It is flaky, or depends on the toolkit, so one clean run proves little.`
    : needs;
}

interface EvidenceProps {
  finding: FindingItem;
  evidence: FindingEvidence;
  defaultBranch: string;
}

export function Evidence({ finding, evidence, defaultBranch }: EvidenceProps): ReactNode {
  const { watches, lastGood, firstBad, fixedIn } = evidence;
  return (
    <Panel title="Status" flush>
      <div className="rows inset">
        <Facts
          inline
          facts={[
            ["First seen", <Time key="first" value={finding.firstSeenAt} />],
            ["Last seen", <Time key="last" value={finding.lastSeenAt} />],
            ["Last good commit", firstBad && (commitOf(lastGood) ?? "None known")],
            ["First bad commit", commitOf(firstBad)],
            ["Fixed as of", commitOf(fixedIn)],
            ["Hit rate", watches.length > 0 && hitRate(watches)],
          ]}
        />
        <p>{summaryOf(finding, evidence, defaultBranch)}</p>
      </div>
      {watches.length > 0 && (
        <Table
          label="What must stop seeing it"
          columns={COLUMNS}
          items={watches.toSorted((a, b) => remaining(b) - remaining(a))}
        />
      )}
    </Panel>
  );
}
