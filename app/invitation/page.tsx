import type { ReactNode } from "react";
import { EmailField, NewPasswordField } from "@/app/_components/access/parts";
import { PostForm } from "@/app/_components/access/post-form";
import { ProviderLink } from "@/app/_components/access/provider-link";
import { ROLE_MEANINGS } from "@/app/_components/access/words";
import type { QueryProps, SearchParams } from "@/app/_components/list/params";
import { Door } from "@/app/_components/shell/board-page";
import { ActionButton } from "@/app/_components/ui/action-button";
import { Input } from "@/app/_components/ui/fields";
import { Row } from "@/app/_components/ui/layout";
import { Link } from "@/app/_components/ui/link";
import { Notice } from "@/app/_components/ui/notice";
import { Panel } from "@/app/_components/ui/panel";
import { getViewer } from "@/app/_server/domains/auth";
import { MAX_NAME_LENGTH } from "@/app/_server/domains/auth/fields";
import { findInvitation } from "@/app/_server/domains/auth/invitations";
import { acceptAction } from "./actions";

function NewAccount({ token, given }: { token: string; given: SearchParams }): ReactNode {
  const next = `/invitation?token=${token}`;
  return (
    <>
      {given.error && (
        <Notice tone="danger" title="No account was made">
          {given.error === "conflict"
            ? "That e-mail address has one already. Sign in to it, and you come back here."
            : "Give a name of one line, a whole e-mail address and a password that is long enough."}
        </Notice>
      )}
      <ProviderLink next={next} />
      <Panel>
        <PostForm action="/invitation/accept" hidden={{ token }} button="Create the account">
          <Input
            label="Your name, shown beside your reviews"
            name="name"
            autoComplete="name"
            maxLength={MAX_NAME_LENGTH}
            defaultValue={given.name?.toString()}
            required
          />
          <EmailField value={given.email?.toString()} />
          <NewPasswordField />
        </PostForm>
      </Panel>
      <p className="muted">
        If you have an account, <Link href={`/sign-in?next=${encodeURIComponent(next)}`}>sign in</Link> first.
      </p>
    </>
  );
}

export default async function InvitationPage({ searchParams }: QueryProps): Promise<ReactNode> {
  const given = await searchParams;
  const token = given.token?.toString() ?? "";
  const invitation = await findInvitation(token);
  if (!invitation) {
    return (
      <Door title="This invitation is not valid">
        <p className="muted">It has been used or revoked, or has expired. Ask an admin of the project for another.</p>
      </Door>
    );
  }
  const { project, role, createdBy } = invitation;
  const viewer = await getViewer();
  return (
    <Door title={`Join ${project.slug}`} lead={`You are invited by ${createdBy}, as ${role}. ${ROLE_MEANINGS[role]}`}>
      {viewer?.userId ? (
        <Row>
          <ActionButton action={acceptAction.bind(null, token)}>Join as {viewer.name}</ActionButton>
        </Row>
      ) : (
        <NewAccount token={token} given={given} />
      )}
    </Door>
  );
}
