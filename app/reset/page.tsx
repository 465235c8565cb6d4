import type { ReactNode } from "react";
import { NewPasswordField } from "@/app/_components/access/parts";
import { PostForm } from "@/app/_components/access/post-form";
import type { QueryProps } from "@/app/_components/list/params";
import { Door } from "@/app/_components/shell/board-page";
import { Notice } from "@/app/_components/ui/notice";
import { Panel } from "@/app/_components/ui/panel";
import { findResetUser } from "@/app/_server/domains/auth/passwords";

export default async function ResetPage({ searchParams }: QueryProps): Promise<ReactNode> {
  const given = await searchParams;
  const token = given.token?.toString() ?? "";
  const user = await findResetUser(token);
  if (!user) {
    return (
      <Door title="This link is not valid">
        <p className="muted">It has been used or replaced, or has expired. Ask an owner of the board for another.</p>
      </Door>
    );
  }
  const lead = `For ${user.email}. This ends its sessions and personal tokens, and its connection to single sign-on.`;
  return (
    <Door title="Set a new password" lead={lead}>
      {given.error && <Notice tone="danger">That password is too short or too long.</Notice>}
      <Panel>
        <PostForm action="/reset/password" hidden={{ token }} button="Set the password">
          <NewPasswordField />
        </PostForm>
      </Panel>
    </Door>
  );
}
