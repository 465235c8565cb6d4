import type { ReactNode } from "react";
import { ActionForm } from "@/app/_components/access/action-form";
import { SavedChoice } from "@/app/_components/access/saved-choice";
import { AccountField, confirmColumn, MADE_BY, Person, RoleField, RoleOptions } from "@/app/_components/access/parts";
import { TokensPanel } from "@/app/_components/access/tokens-panel";
import { ROLE_MEANINGS } from "@/app/_components/access/words";
import { capitalize } from "@/app/_components/format";
import { Input } from "@/app/_components/ui/fields";
import { Page, PageHeader } from "@/app/_components/ui/layout";
import { Panel } from "@/app/_components/ui/panel";
import { Table, type TableColumn } from "@/app/_components/ui/table";
import { requireViewer } from "@/app/_server/domains/auth";
import { MAX_NAME_LENGTH } from "@/app/_server/domains/auth/fields";
import { type InvitationItem, listInvitations } from "@/app/_server/domains/auth/invitations";
import { listMembers, type Member } from "@/app/_server/domains/auth/members";
import { listTokens } from "@/app/_server/domains/auth/tokens";
import { listUsers } from "@/app/_server/domains/auth/users";
import type { Project } from "@/app/_server/platform/db";
import { openProject, type ProjectPageProps } from "../open-project";
import {
  addMemberAction,
  createAgentTokenAction,
  inviteAction,
  removeMemberAction,
  revokeAgentTokenAction,
  revokeInvitationAction,
  setRoleAction,
} from "./actions";

async function Members({ project }: { project: Project }): Promise<ReactNode> {
  const { slug } = project;
  const members = await listMembers(project);
  const accounts = (await requireViewer("member")).owner ? await listUsers() : [];
  const others = accounts.filter(({ id }) => !members.some((member) => member.id === id));
  const columns: TableColumn<Member>[] = [
    { header: "Person", cell: (member) => <Person {...member} /> },
    {
      header: "Role",
      width: "sm",
      cell: ({ id, name, role }) => (
        <SavedChoice label={`Role of ${name}`} value={role} save={setRoleAction.bind(null, slug, id)}>
          <RoleOptions />
        </SavedChoice>
      ),
    },
    confirmColumn("Remove", ({ id, name }) => ({ what: name, action: removeMemberAction.bind(null, slug, id) })),
  ];
  return (
    <Panel title="People" note="The board’s owners are admins of every project" flush>
      {members.length > 0 ? (
        <Table label="People" columns={columns} items={members} />
      ) : (
        <p className="muted inset">Nobody has joined yet.</p>
      )}
      {others.length > 0 && (
        <div className="inset">
          <ActionForm action={addMemberAction.bind(null, slug)} button="Add">
            <AccountField users={others} />
            <RoleField />
          </ActionForm>
        </div>
      )}
    </Panel>
  );
}

async function Invitations({ project }: { project: Project }): Promise<ReactNode> {
  const invitations = await listInvitations(project);
  const columns: TableColumn<InvitationItem>[] = [
    { header: "For", cell: ({ note }) => <span className="clamp">{note || "Whoever has the link"}</span> },
    { header: "Role", width: "xs", cell: ({ role }) => capitalize(role) },
    MADE_BY,
    { header: "Expires", width: "sm", hideAt: "narrow", cell: ({ expiresAt }) => expiresAt.toISOString().slice(0, 10) },
    confirmColumn("Revoke", ({ id, note }) => ({
      what: note || "the invitation",
      action: revokeInvitationAction.bind(null, project.slug, id),
    })),
  ];
  return (
    <Panel title="Invitations" note="A link for one person, good for a week" flush>
      {invitations.length > 0 && <Table label="Invitations" columns={columns} items={invitations} />}
      <div className="inset">
        <ActionForm action={inviteAction.bind(null, project.slug)} button="Make a link">
          <Input label="Whom it is for (optional)" name="note" maxLength={MAX_NAME_LENGTH} autoComplete="off" />
          <RoleField />
        </ActionForm>
      </div>
    </Panel>
  );
}

export default async function MembersPage({ params }: ProjectPageProps): Promise<ReactNode> {
  const project = await openProject((await params).slug, "admin");
  return (
    <Page narrow>
      <PageHeader title="Members">
        <p className="muted">{Object.values(ROLE_MEANINGS).join(" ")}</p>
      </PageHeader>
      <Members project={project} />
      <Invitations project={project} />
      <TokensPanel
        title="Agent tokens"
        note="They upload to this project, and do nothing else"
        tokens={await listTokens({ projectId: project.id })}
        create={createAgentTokenAction.bind(null, project.slug)}
        revoke={revokeAgentTokenAction.bind(null, project.slug)}
      />
    </Page>
  );
}
