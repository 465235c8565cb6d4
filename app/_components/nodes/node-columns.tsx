import type { ReactNode } from "react";
import type { NodeItem } from "@/app/_server/domains/nodes/list";
import { countModels } from "@/core/runs/gpu-models";
import { RowLink } from "../ui/row-link";
import type { TableColumn } from "../ui/table";
import { Time } from "../ui/time";

function Known({ value }: { value: string | null }): ReactNode {
  if (!value) return <span className="muted">Unknown</span>;
  return (
    <span className="truncate" title={value}>
      {value}
    </span>
  );
}

/** Each row leads to the node's newest run. */
export const NODE_COLUMNS: TableColumn<NodeItem>[] = [
  { header: "Node", cell: ({ name, url }) => <RowLink href={url}>{name}</RowLink> },
  { header: "GPUs", cell: ({ gpus }) => <Known value={countModels(gpus).join(", ")} /> },
  { header: "Driver", width: "sm", hideAt: "narrow", cell: ({ driver }) => <Known value={driver} /> },
  { header: "CUDA", width: "xs", hideAt: "narrow", cell: ({ toolkit }) => <Known value={toolkit} /> },
  { header: "Sanitizer", width: "sm", hideAt: "medium", cell: ({ sanitizer }) => <Known value={sanitizer} /> },
  { header: "Agent", width: "xs", hideAt: "medium", cell: ({ agent }) => <Known value={agent} /> },
  { header: "Last contact", width: "sm", numeric: true, cell: ({ lastContactAt }) => <Time value={lastContactAt} /> },
];
