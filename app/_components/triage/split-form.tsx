import type { ReactNode } from "react";
import { listParts } from "@/app/_server/domains/review/split";
import { ActionForm } from "../access/action-form";
import { clip, plural } from "../format";
import { Select } from "../ui/fields";
import { splitAction } from "./actions";

export async function SplitForm({ slug, id }: { slug: string; id: string }): Promise<ReactNode> {
  const parts = (await listParts(Number(id))).map(({ by, value, runs }) => (
    <option key={`${by} ${value}`} value={`${by} ${value}`}>
      {by} {clip(value, 100)} ({plural(runs, "run")})
    </option>
  ));
  if (parts.length === 0)
    return <p className="muted">Its own reports share one target, function and line: there is nothing to split.</p>;
  return (
    <ActionForm action={splitAction.bind(null, slug, id)} button="Split">
      <Select label="Split off another bug" name="part" required>
        <option value="">Choose its reports</option>
        {parts}
      </Select>
    </ActionForm>
  );
}
