import type { ReactNode } from "react";
import { NoSuchPage } from "./_components/shell/no-such-page";
import { TopBar } from "./_components/shell/top-bar";
import { getViewer } from "./_server/domains/auth";

export default async function NotFound(): Promise<ReactNode> {
  return (
    <>
      <TopBar />
      <NoSuchPage isOwner={(await getViewer())?.owner ?? false} />
    </>
  );
}
