import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { EmailField } from "@/app/_components/access/parts";
import { PostForm } from "@/app/_components/access/post-form";
import { ProviderLink } from "@/app/_components/access/provider-link";
import type { QueryProps } from "@/app/_components/list/params";
import { Door } from "@/app/_components/shell/board-page";
import { Input } from "@/app/_components/ui/fields";
import { Failure } from "@/app/_components/ui/notice";
import { Panel } from "@/app/_components/ui/panel";
import { getViewer } from "@/app/_server/domains/auth";
import { MAX_NAME_LENGTH } from "@/app/_server/domains/auth/fields";
import { WINDOW_MINUTES } from "@/app/_server/domains/auth/throttle";
import { hasPasswords } from "@/app/_server/domains/auth/passwords";
import { onSitePath } from "@/app/_server/platform/http/urls";

const FAILURES: Record<string, { title: string; error: string }> = {
  link: {
    title: "That link or token is not valid",
    error: "It may have expired, or belong to another board. Restart the board for a new link.",
  },
  unauthorized: {
    title: "That e-mail address and password do not match",
    error: "An owner of the board can make you a link that sets a new password.",
  },
  "too-many": { title: "Too many failed attempts", error: `Try again in ${WINDOW_MINUTES} minutes.` },
  account_not_linked: {
    title: "An account here has that e-mail address",
    error: "If it is yours, sign in with its password, and connect the two on your account’s page.",
  },
  provider: {
    title: "Single sign-on did not work",
    error: "Try again. If it still fails, the board’s log has the cause.",
  },
};

export default async function SignInPage({ searchParams }: QueryProps): Promise<ReactNode> {
  const given = await searchParams;
  const next = onSitePath(given.next?.toString());
  if (await getViewer()) redirect(next);
  const failure = Object.keys(FAILURES).find((name) => name === given.error) ?? "provider";
  const withPassword = await hasPasswords();
  return (
    <Door title="Sign in">
      {given.error && <Failure {...FAILURES[failure]} />}
      <ProviderLink next={next} />
      {withPassword && (
        <Panel>
          <PostForm action="/sign-in/password" hidden={{ next }} button="Sign in">
            <EmailField value={given.email?.toString()} />
            <Input label="Password" name="password" type="password" autoComplete="current-password" required />
          </PostForm>
        </Panel>
      )}
      <Panel>
        <PostForm
          action="/sign-in/link"
          hidden={{ next }}
          button={withPassword ? "Enter as the owner" : "Sign in"}
          variant={withPassword ? "secondary" : "primary"}
        >
          <p className="muted">
            If you run this board: it prints a sign-in link each time it starts. Open that link, or paste it here.
          </p>
          <Input label="Sign-in link or admin token" name="token" type="password" autoComplete="off" required />
          <Input
            label="Your name, shown beside your reviews (optional)"
            name="name"
            autoComplete="name"
            maxLength={MAX_NAME_LENGTH}
          />
        </PostForm>
      </Panel>
    </Door>
  );
}
