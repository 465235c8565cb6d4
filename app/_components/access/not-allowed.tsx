import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "../ui/button";
import { EmptyState } from "../ui/empty-state";
import { Page } from "../ui/layout";

export function NotAllowed({ children }: { children: string }): ReactNode {
  return (
    <Page narrow>
      <EmptyState icon={Lock} heading="h1" title="Not allowed">
        <p>{children}</p>
        <ButtonLink href="/">Go to the board</ButtonLink>
      </EmptyState>
    </Page>
  );
}
