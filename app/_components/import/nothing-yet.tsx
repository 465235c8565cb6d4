import { Inbox } from "lucide-react";
import type { ReactNode } from "react";
import { IfMay } from "../access/role";
import { ButtonLink } from "../ui/button";
import { EmptyState } from "../ui/empty-state";
import { RunHint } from "./run-hint";

export function NothingYet({ slug }: { slug: string }): ReactNode {
  return (
    <EmptyState icon={Inbox} title="Nothing has run yet">
      <p>Run a program under the sanitizers, or import a log that you already have.</p>
      <IfMay need="upload">
        <RunHint slug={slug} />
        <ButtonLink href={`/p/${slug}/import`}>Import a log</ButtonLink>
      </IfMay>
    </EmptyState>
  );
}
