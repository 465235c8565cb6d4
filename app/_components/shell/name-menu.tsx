import { UserRound } from "lucide-react";
import type { ReactNode } from "react";
import type { Principal } from "@/app/_server/domains/auth";
import { renameAction } from "@/app/actions";
import { clip } from "../format";
import { NameForm } from "../triage/name-form";
import { Link } from "../ui/link";
import { Menu } from "../ui/menu";

export function NameMenu({ viewer: { name, userId, owner } }: { viewer: Principal }): ReactNode {
  const summary = (
    <>
      <UserRound />
      <span className="visually-hidden">Signed in as </span>
      {clip(name, 14)}
    </>
  );
  return (
    <Menu key={name} label="You" variant="ghost" summary={summary}>
      <NameForm label="Your name, for the history" save={renameAction} />
      {userId && <Link href="/account">Your account</Link>}
      {owner && <Link href="/admin">Manage the board</Link>}
    </Menu>
  );
}
