"use client";

import { type ReactNode, useState } from "react";
import type { Retirable, Retirement } from "@/app/_server/domains/manage/retirements";
import type { ActionResult } from "@/app/_server/platform/http/action-result";
import { clip } from "../format";
import { ConfirmButton } from "../ui/confirm";
import { Select } from "../ui/fields";
import { Panel } from "../ui/panel";
import { Table, type TableColumn } from "../ui/table";
import { Time } from "../ui/time";
import { nameOfRetirable } from "./words";

interface Props {
  retired: Retirement[];
  choices: Retirable[];
  retire: (what: Retirable) => Promise<ActionResult>;
  bringBack: (what: Retirable) => Promise<ActionResult>;
}

const GROUPS = { gpu: "GPUs", target: "Targets, the longest idle first" };

function RetireForm({ choices, retire }: Props): ReactNode {
  const [chosen, setChosen] = useState("");
  const choice = choices.find((each) => nameOfRetirable(each) === chosen);
  return (
    <div className="with-button">
      <Select label="Target or GPU" value={choice ? chosen : ""} onChange={({ target }) => setChosen(target.value)}>
        <option value="">Choose…</option>
        {Object.entries(GROUPS).map(([kind, label]) => (
          <optgroup key={kind} label={label}>
            {choices
              .filter((each) => each.kind === kind)
              .map((each) => (
                <option key={each.name} value={nameOfRetirable(each)}>
                  {clip(each.name, 100)}
                </option>
              ))}
          </optgroup>
        ))}
      </Select>
      <ConfirmButton
        verb="Retire"
        what={chosen}
        disabled={!choice}
        action={async () => (choice ? retire(choice) : {})}
        onDone={() => setChosen("")}
      >
        Findings no longer wait for it to run clean, and those that nothing else saw are closed as retired. Its runs are
        kept, and new ones count as before.
      </ConfirmButton>
    </div>
  );
}

export function Retirements(props: Props): ReactNode {
  const columns: TableColumn<Retirement>[] = [
    {
      header: "Retired",
      cell: ({ kind, name, by, at, hasRunSince }) => (
        <>
          <span className="clamp">{name}</span>
          <span className="muted">
            {kind === "gpu" ? "GPU" : "Target"}, retired by {by} <Time value={at} />.
            {hasRunSince && " It has run since."}
          </span>
        </>
      ),
    },
    {
      header: "Undo",
      width: "sm",
      numeric: true,
      cell: ({ kind, name }) => (
        <ConfirmButton
          key={kind + name}
          verb="Bring back"
          what={nameOfRetirable({ kind, name })}
          action={() => props.bringBack({ kind, name })}
        >
          The findings that it saw are open again until it runs clean.
        </ConfirmButton>
      ),
    },
  ];
  return (
    <Panel title="Retired targets and GPUs" note="Retire one that no longer runs, so that its findings can close" flush>
      {props.retired.length > 0 && <Table label="Retired" columns={columns} items={props.retired} />}
      <div className="inset">
        <RetireForm {...props} />
      </div>
    </Panel>
  );
}
