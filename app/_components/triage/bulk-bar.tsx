"use client";

import clsx from "clsx";
import { Merge, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Edit } from "@/app/_server/domains/review/edit";
import { REVIEWS } from "@/core/schema/vocabulary";
import { REVIEW_LOOKS } from "../labels/badges";
import { Button } from "../ui/button";
import { Form, Input, Select } from "../ui/fields";
import styles from "./triage.module.css";

interface BulkBarProps {
  count: number;
  edit: (edit: Edit) => Promise<void>;
  merge: () => Promise<void>;
  clear: () => void;
}

/** A field that is left empty changes nothing. */
export function BulkBar({ count, edit, merge, clear }: BulkBarProps): ReactNode {
  const [draft, setDraft] = useState<Edit>({});
  const ready = Object.values(draft).some(Boolean);
  const set = (change: Edit) => setDraft({ ...draft, ...change });

  return (
    <Form
      className={clsx("floating", styles.bulk)}
      aria-label="Change the selected findings"
      send={() => ready && edit(draft)}
    >
      <strong>{count} selected</strong>
      <Select
        aria-label="Review"
        onChange={({ target }) => set({ review: REVIEWS.find((review) => review === target.value) })}
      >
        <option value="">Keep the review</option>
        {REVIEWS.map((review) => (
          <option key={review} value={review}>
            {REVIEW_LOOKS[review].label}
          </option>
        ))}
      </Select>
      <Input
        aria-label="Reason"
        placeholder="Reason"
        onChange={({ target }) => set({ reason: target.value || undefined })}
      />
      <Input
        aria-label="Assignee"
        placeholder="Assignee"
        size={12}
        onChange={({ target }) => set({ assignee: target.value || undefined })}
      />
      <Button type="submit" variant="primary" disabled={!ready}>
        Apply
      </Button>
      <Button disabled={count < 2} title="Merge into the oldest of them" onClick={() => void merge()}>
        <Merge /> Merge
      </Button>
      <Button variant="ghost" aria-label="Clear the selection" onClick={clear}>
        <X />
      </Button>
    </Form>
  );
}
