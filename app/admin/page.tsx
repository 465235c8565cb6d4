import type { ReactNode } from "react";
import { ActionForm } from "@/app/_components/access/action-form";
import { SavedChoice } from "@/app/_components/access/saved-choice";
import { AccountField, confirmColumn, Person } from "@/app/_components/access/parts";
import { ChangeList } from "@/app/_components/settings/change-list";
import { BoardPage } from "@/app/_components/shell/board-page";
import { ConfirmButton } from "@/app/_components/ui/confirm";
import { Input } from "@/app/_components/ui/fields";
import { PageHeader } from "@/app/_components/ui/layout";
import { Panel } from "@/app/_components/ui/panel";
import { Table, type TableColumn } from "@/app/_components/ui/table";
import { requireViewer } from "@/app/_server/domains/auth";
import { listUsers, type UserItem } from "@/app/_server/domains/auth/users";
import { listChanges } from "@/app/_server/domains/manage/record";
import {
  changeEmailAction,
  createProjectAction,
  deleteUserAction,
  endLinkSessionsAction,
  resetLinkAction,
  setStandingAction,
} from "./actions";

const DELETIONS_SHOWN = 50;

const COLUMNS: TableColumn<UserItem>[] = [
  { header: "Person", cell: (user) => <Person {...user} /> },
  {
    header: "Roles",
    hideAt: "narrow",
    cell: ({ roles }) => (
      <span className="clamp">{roles.map(({ project, role }) => `${project}: ${role}`).join(", ") || "None"}</span>
    ),
  },
  {
    header: "On the board",
    width: "sm",
    cell: ({ id, name, owner }) => (
      <SavedChoice
        label={`${name} on the board`}
        value={owner ? "owner" : "member"}
        save={setStandingAction.bind(null, id)}
      >
        <option value="member">Member</option>
        <option value="owner">Owner</option>
      </SavedChoice>
    ),
  },
  confirmColumn("Delete", ({ id, name }) => ({
    what: name,
    action: deleteUserAction.bind(null, id),
    children: "Their roles and personal tokens go with the account. Their reviews and comments stay.",
  })),
];

export default async function AdminPage(): Promise<ReactNode> {
  await requireViewer("owner");
  const users = await listUsers();
  const deleted = await listChanges(null, { skip: 0, take: DELETIONS_SHOWN });
  return (
    <BoardPage>
      <PageHeader title="Manage the board" />
      <Panel title="New project">
        <ActionForm action={createProjectAction} button="Create">
          <Input label="Name in lower case, such as solver" name="slug" autoComplete="off" required />
          <Input label="Default branch" name="defaultBranch" defaultValue="main" required />
        </ActionForm>
      </Panel>
      <Panel title="Accounts" note="An owner may do everything, in every project" flush>
        {users.length > 0 ? (
          <Table label="Accounts" columns={COLUMNS} items={users} />
        ) : (
          <p className="muted inset">There are none yet. Invite people on a project’s Members page.</p>
        )}
      </Panel>
      {users.length > 0 && (
        <Panel title="Reset a password" note="A link, good for a day">
          <ActionForm action={resetLinkAction} button="Make a link">
            <AccountField users={users} />
          </ActionForm>
        </Panel>
      )}
      {users.length > 0 && (
        <Panel title="Change an e-mail address">
          <ActionForm action={changeEmailAction} button="Change">
            <AccountField users={users} />
            <Input label="New address" name="email" type="email" autoComplete="off" required />
          </ActionForm>
        </Panel>
      )}
      <Panel title="Owners with no account" note="The next start prints a new link">
        <p className="muted">Whoever signed in by a printed link or the admin token stays an owner for 30 days.</p>
        <div>
          <ConfirmButton verb="Sign the others out" what="of the board" action={endLinkSessionsAction}>
            This also ends all password links, and the invitations made with no account.
          </ConfirmButton>
        </div>
      </Panel>
      {deleted.total > 0 && (
        <div id="deleted">
          <Panel title="Deleted projects" flush>
            <ChangeList items={deleted.items} />
          </Panel>
        </div>
      )}
    </BoardPage>
  );
}
