import { UserRound } from "lucide-react";
import type { ReactNode } from "react";
import type { Principal } from "@/app/_server/domains/auth";
import { renameAction } from "@/app/actions";
import { clip } from "../format";
import { ActionForm } from "../access/action-form";
import { Input } from "../ui/fields";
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
      <ActionForm action={renameAction} button="Save">
        <Input label="Your name, for the history" name="name" required />
      </ActionForm>
      {userId && <Link href="/account">Your account</Link>}
      {owner && <Link href="/admin">Manage the board</Link>}
    </Menu>
  );
}
