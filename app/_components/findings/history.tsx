import type { ReactNode } from "react";
import type { BuiltSite, FindingDetail } from "@/app/_server/domains/findings/detail";
import { runPath } from "@/app/_server/platform/http/urls";
import { formatNumber, plural, shortCommit } from "../format";
import { RunBadges, WHERE_COLUMNS } from "../runs/runs-table";
import { Badge } from "../ui/badge";
import { Panel } from "../ui/panel";
import { RowLink } from "../ui/row-link";
import { Table, type TableColumn } from "../ui/table";
import { Time } from "../ui/time";

const NONE = <span className="muted">None</span>;

/** The binary's build id, as `readelf -n` starts it; else the commit and target that stand for the build. */
function Build({ run }: Pick<BuiltSite, "run">): ReactNode {
  if (!run) return NONE;
  const { buildId, commit, target } = run;
  return (
    <span className="truncate" title={[buildId && `Build id ${buildId}`, commit, target].filter(Boolean).join("\n")}>
      {commit && <code>{shortCommit(commit)} </code>}
      <span className="muted">
        {buildId ? (
          <>
            build id <code>{buildId.slice(0, 8)}</code>
          </>
        ) : (
          target
        )}
      </span>
    </span>
  );
}

const SITE_COLUMNS: TableColumn<BuiltSite>[] = [
  {
    header: "PC",
    width: "md",
    cell: ({ pc }) => (pc ? <code>{pc}</code> : <span className="muted">Not printed</span>),
  },
  { header: "Kind", width: "xxs", hideAt: "narrow", cell: ({ kind }) => (kind === null ? NONE : <code>{kind}</code>) },
  { header: "Token", cell: ({ token }) => (token ? <code>{token}</code> : NONE) },
  { header: "Build", hideAt: "narrow", cell: ({ run }) => <Build run={run} /> },
  { header: "Reports", width: "xs", numeric: true, cell: ({ count }) => formatNumber(count) },
];

export function Sites({ sites: { items, total } }: Pick<FindingDetail, "sites">): ReactNode {
  const cut = total > items.length ? `; the ${items.length} with the most reports of ${formatNumber(total)}` : "";
  return (
    <Panel title="Sites" note={`The reporting instructions, in each build${cut}`} flush>
      <Table label="Sites" columns={SITE_COLUMNS} items={items} />
    </Panel>
  );
}

export function Sightings({ slug, detail }: { slug: string; detail: FindingDetail }): ReactNode {
  const { finding, sightings } = detail;
  const columns: TableColumn<(typeof sightings)[number]>[] = [
    {
      header: "Run",
      cell: (run) => (
        <RowLink
          href={runPath(slug, run.id)}
          number={run.id}
          badges={
            <>
              <RunBadges run={run} />
              {!run.complete && <Badge tone="warning">Incomplete</Badge>}
            </>
          }
        >
          {run.target} <span className="muted">{run.tool}</span>
        </RowLink>
      ),
    },
    ...WHERE_COLUMNS,
    { header: "Reports", width: "xs", numeric: true, hideAt: "narrow", cell: ({ count }) => formatNumber(count) },
    { header: "Started", width: "sm", numeric: true, cell: ({ startedAt }) => <Time value={startedAt} /> },
  ];
  const cut = finding.runCount > sightings.length ? `The newest ${sightings.length} of ` : "";
  return (
    <Panel title="Seen in" note={cut + plural(finding.runCount, "run")} flush>
      <Table label="Runs that saw this finding" columns={columns} items={sightings} />
    </Panel>
  );
}
