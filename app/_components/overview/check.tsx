import type { ReactNode } from "react";
import type { Check, CheckFinding, CheckRun, Group } from "@/core/check/check";
import type { CheckName } from "@/core/evidence/commit";
import { LocationCell } from "../labels/cells";
import { capitalize } from "../format";
import { reasonsText } from "../runs/outcome";
import { Badge } from "../ui/badge";
import { Panel } from "../ui/panel";
import { RowLink } from "../ui/row-link";
import { Table, type TableColumn } from "../ui/table";

export const GROUP_TITLES: Record<Group, string> = {
  new: "New",
  fixed: "Fixed",
  known: "Known",
  dismissed: "Dismissed",
};

const FINDING_COLUMNS: TableColumn<CheckFinding>[] = [
  {
    header: "Finding",
    cell: ({ url = "", title, remark }) => (
      <RowLink href={url} badges={remark && <Badge>{capitalize(remark)}</Badge>}>
        {title}
      </RowLink>
    ),
  },
  { header: "Location", width: "lg", cell: ({ location }) => <LocationCell location={location} /> },
];

export function CheckFindings({ group, findings }: { group: Group; findings: CheckFinding[] }): ReactNode {
  return <Table label={`${GROUP_TITLES[group]} findings`} columns={FINDING_COLUMNS} items={findings} />;
}

const RUN_COLUMNS: TableColumn<CheckRun>[] = [
  {
    header: "Run",
    cell: ({ url = "", target, tool }) => (
      <RowLink href={url}>
        {target} <span className="muted">{tool}</span>
      </RowLink>
    ),
  },
  { header: "Why", cell: ({ reasons }) => <span className="clamp">{reasonsText(reasons)}</span> },
];

type Row = CheckName & { lacking: boolean };

const CHECK_COLUMNS: TableColumn<Row>[] = [
  { header: "Target", cell: ({ target }) => target },
  { header: "Tool", width: "sm", cell: ({ tool }) => tool },
  { header: "GPU", width: "lg", when: ({ gpu }) => gpu, cell: ({ gpu }) => gpu ?? "Any" },
  {
    header: "State",
    width: "md",
    cell: ({ lacking, required }) =>
      lacking ? <Badge tone="warning">{required ? "Required, not run" : "Not run"}</Badge> : "Ran",
  },
];

const MOST_ROWS = 200;

/** What the commit's runs left unchecked, and what they checked. */
export function CheckGaps({ check: { incomplete, had = [], lacking = [] } }: { check: Check }): ReactNode {
  const checks = [
    ...lacking.map((name) => ({ ...name, lacking: true })),
    ...had.map((name) => ({ ...name, lacking: false })),
  ];
  const noteOf = ({ length }: unknown[]) => (length > MOST_ROWS ? `The first ${MOST_ROWS} of ${length}` : undefined);
  return (
    <>
      {incomplete.length > 0 && (
        <Panel title="Runs cut short" note={noteOf(incomplete)} flush>
          <Table label="Runs cut short" columns={RUN_COLUMNS} items={incomplete.slice(0, MOST_ROWS)} />
        </Panel>
      )}
      {checks.length > 0 && (
        <Panel title="Checks" note={noteOf(checks)} flush>
          <Table label="Checks" columns={CHECK_COLUMNS} items={checks.slice(0, MOST_ROWS)} />
        </Panel>
      )}
    </>
  );
}
