import type { ReactNode } from "react";
import { TriageArea } from "@/app/_components/triage/triage";
import { requireViewer } from "@/app/_server/domains/auth";
import type { ProjectPageProps } from "../open-project";

type Props = Pick<ProjectPageProps, "params"> & { children: ReactNode };

/** The undo, unsaved text and keys typed ahead all last from one finding to the next. */
export default async function FindingsLayout({ params, children }: Props): Promise<ReactNode> {
  const { name, userId } = await requireViewer("member");
  return (
    <TriageArea slug={(await params).slug} viewer={name} account={userId}>
      {children}
    </TriageArea>
  );
}
