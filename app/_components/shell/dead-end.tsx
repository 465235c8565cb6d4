import { Lock, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "../ui/button";
import { EmptyState } from "../ui/empty-state";
import { Page } from "../ui/layout";

const REASONS = {
  missing: { icon: SearchX, title: "Not found" },
  forbidden: { icon: Lock, title: "Not allowed" },
  outsider: { icon: Lock, title: "You are not a member of this project" },
};

/** A page that says why there is nothing to show, and leads back to the board. */
export function DeadEnd({ why, children }: { why: keyof typeof REASONS; children: ReactNode }): ReactNode {
  return (
    <Page narrow>
      <EmptyState {...REASONS[why]} heading="h1">
        <p>{children}</p>
        <ButtonLink href="/">Go to the board</ButtonLink>
      </EmptyState>
    </Page>
  );
}
