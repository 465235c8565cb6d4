import type { ReactNode } from "react";
import type { Access } from "@/core/schema/report";
import { formatDim3, plural } from "../format";
import { Badge } from "../ui/badge";
import { Facts } from "../ui/facts";

const DIRECTIONS = {
  read: <Badge tone="accent">Read</Badge>,
  write: <Badge tone="danger">Write</Badge>,
  atomic: <Badge tone="warning">Atomic</Badge>,
  unknown: <Badge>Access</Badge>,
};

/** What an access does, and who makes it. */
export function AccessSummary({ access }: { access: Access }): ReactNode {
  const { direction, size, space, operation, stream, actor, block, thread, lane, address } = access;
  const what = [size !== undefined && plural(size, "byte"), space && `${space} memory`].filter(Boolean).join(" of ");
  return (
    <div className="rows inset">
      <div className="with-icon">
        {DIRECTIONS[direction]}
        <strong>{what}</strong>
      </div>
      <Facts
        inline
        facts={[
          ["Operation", operation],
          ["Stream", stream],
          ["By", actor],
          ["Block", block && <code>{formatDim3(block)}</code>],
          ["Thread", thread && <code>{formatDim3(thread)}</code>],
          ["Lane", lane !== undefined && <code>{lane}</code>],
          ["Address", address && <code>{address}</code>],
        ]}
      />
    </div>
  );
}
