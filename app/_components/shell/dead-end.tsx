import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "../ui/button";
import { EmptyState } from "../ui/empty-state";
import { Page } from "../ui/layout";

/** A page that says why there is nothing to show, and leads back to the board. */
export function DeadEnd({
  icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children: ReactNode;
}): ReactNode {
  return (
    <Page narrow>
      <EmptyState icon={icon} heading="h1" title={title}>
        <p>{children}</p>
        <ButtonLink href="/">Go to the board</ButtonLink>
      </EmptyState>
    </Page>
  );
}
