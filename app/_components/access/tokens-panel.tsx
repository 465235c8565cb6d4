import type { ReactNode } from "react";
import { MAX_NAME_LENGTH } from "@/app/_server/domains/auth/fields";
import type { TokenItem } from "@/app/_server/domains/auth/tokens";
import type { ActionResult } from "@/app/_server/platform/http/action-result";
import { type Fields, Input } from "../ui/fields";
import { Panel } from "../ui/panel";
import { Table, type TableColumn } from "../ui/table";
import { Time } from "../ui/time";
import { ActionForm, type Told } from "./action-form";
import { confirmColumn, MADE_BY } from "./parts";

interface Props {
  title: string;
  note: string;
  tokens: TokenItem[];
  create: (fields: Fields) => Promise<ActionResult<Told>>;
  revoke: (id: string) => Promise<ActionResult>;
}

export function TokensPanel({ title, note, tokens, create, revoke }: Props): ReactNode {
  const columns: TableColumn<TokenItem>[] = [
    { header: "Name", cell: ({ name }) => <span className="clamp">{name}</span> },
    MADE_BY,
    { header: "Made", width: "sm", hideAt: "narrow", cell: ({ createdAt }) => <Time value={createdAt} /> },
    {
      header: "Last used",
      width: "sm",
      cell: ({ lastUsedAt }) => (lastUsedAt ? <Time value={lastUsedAt} /> : "Never"),
    },
    confirmColumn("Revoke", ({ id, name }) => ({
      what: name,
      action: revoke.bind(null, id),
      children: "Whatever uses this token is refused from now on.",
    })),
  ];
  return (
    <Panel title={title} note={note} flush>
      {tokens.length > 0 && <Table label={title} columns={columns} items={tokens} />}
      <div className="inset">
        <ActionForm action={create} button="Make a token">
          <Input label="Where it will be used" name="name" maxLength={MAX_NAME_LENGTH} autoComplete="off" required />
        </ActionForm>
      </div>
    </Panel>
  );
}
