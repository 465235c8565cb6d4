import type { ReactNode } from "react";
import { ActionForm } from "@/app/_components/access/action-form";
import { NewPasswordField } from "@/app/_components/access/parts";
import { TokensPanel } from "@/app/_components/access/tokens-panel";
import type { QueryProps } from "@/app/_components/list/params";
import { BoardPage } from "@/app/_components/shell/board-page";
import { ActionButton } from "@/app/_components/ui/action-button";
import { Input } from "@/app/_components/ui/fields";
import { PageHeader, Row } from "@/app/_components/ui/layout";
import { Notice } from "@/app/_components/ui/notice";
import { Panel } from "@/app/_components/ui/panel";
import { requireViewer } from "@/app/_server/domains/auth";
import { listTokens } from "@/app/_server/domains/auth/tokens";
import { requireUser, type UserItem } from "@/app/_server/domains/auth/users";
import { getRuntime } from "@/app/_server/platform/runtime";
import {
  changePasswordAction,
  connectProviderAction,
  createPersonalTokenAction,
  revokePersonalTokenAction,
} from "./actions";

function Provider({ name, isConnected, failed }: { name: string; isConnected: boolean; failed: boolean }): ReactNode {
  return (
    <Panel title="Single sign-on">
      {failed && (
        <Notice tone="danger">Not connected: {name} refused, or that identity belongs to another account here.</Notice>
      )}
      <Row spread>
        <p className="muted">
          {isConnected ? "You can sign in" : "Connect this account to sign in"} with {name}.
        </p>
        {!isConnected && <ActionButton action={connectProviderAction}>Connect</ActionButton>}
      </Row>
    </Panel>
  );
}

async function Account({ user, failed }: { user: UserItem; failed: boolean }): Promise<ReactNode> {
  const { oidc } = getRuntime().access;
  const roles = user.owner ? ["owner of the board"] : user.roles.map(({ project, role }) => `${role} of ${project}`);
  return (
    <>
      <PageHeader title="Your account">
        <p className="muted">
          {user.name} ({user.email}): {roles.join(", ") || "no role yet"}.
        </p>
      </PageHeader>
      {user.signsInBy.includes("password") && (
        <Panel title="Password">
          <ActionForm action={changePasswordAction} button="Change the password">
            <Input
              label="Current password"
              name="currentPassword"
              type="password"
              autoComplete="current-password"
              required
            />
            <NewPasswordField name="newPassword" />
          </ActionForm>
        </Panel>
      )}
      {oidc && <Provider name={oidc.name} isConnected={user.signsInBy.includes("oidc")} failed={failed} />}
      <TokensPanel
        title="Personal tokens"
        note="For export, debug and scripts. They have your rights"
        tokens={await listTokens({ userId: user.id })}
        create={createPersonalTokenAction}
        revoke={revokePersonalTokenAction}
      />
    </>
  );
}

export default async function AccountPage({ searchParams }: QueryProps): Promise<ReactNode> {
  const { userId } = await requireViewer("member");
  return (
    <BoardPage>
      {userId ? (
        <Account user={await requireUser(userId)} failed={"error" in (await searchParams)} />
      ) : (
        <PageHeader title="You need no account">
          <p className="muted">
            You came in by the board’s own link or token, and may do everything. For a password and personal tokens,
            make an invitation on a project’s Members page and open it yourself.
          </p>
        </PageHeader>
      )}
    </BoardPage>
  );
}
