"use client";

import clsx from "clsx";
import { Merge, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Edit } from "@/app/_server/domains/review/edit";
import { REVIEWS } from "@/core/schema/vocabulary";
import { REVIEW_LOOKS } from "../labels/badges";
import { Button } from "../ui/button";
import { type Fields, Form, Input, Select } from "../ui/fields";
import styles from "./triage.module.css";

interface BulkBarProps {
  count: number;
  edit: (edit: Edit) => Promise<void>;
  merge: () => Promise<void>;
  clear: () => void;
}

/** A field that is left empty changes nothing. */
const editOf = (fields: Fields): Edit => Object.fromEntries(Object.entries(fields).filter(([, value]) => value));

export function BulkBar({ count, edit, merge, clear }: BulkBarProps): ReactNode {
  const [ready, setReady] = useState(false);

  return (
    <Form
      className={clsx("floating", styles.bulk)}
      aria-label="Change the selected findings"
      autoComplete="off"
      onChange={({ currentTarget }) => setReady([...new FormData(currentTarget).values()].some(Boolean))}
      send={(fields) => ready && edit(editOf(fields))}
    >
      <strong>{count} selected</strong>
      <Select aria-label="Review" name="review">
        <option value="">Keep the review</option>
        {REVIEWS.map((review) => (
          <option key={review} value={review}>
            {REVIEW_LOOKS[review].label}
          </option>
        ))}
      </Select>
      <Input aria-label="Reason" placeholder="Reason" name="reason" />
      <Input aria-label="Assignee" placeholder="Assignee" size={12} name="assignee" />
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
