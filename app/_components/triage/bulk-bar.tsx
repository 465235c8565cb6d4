"use client";

import clsx from "clsx";
import { Merge, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Edit } from "@/app/_server/domains/review/edit";
import { REVIEWS } from "@/core/schema/vocabulary";
import { REVIEW_LOOKS } from "../labels/badges";
import { Button } from "../ui/button";
import { Form, Input, Select } from "../ui/fields";
import styles from "./triage.module.css";

interface BulkBarProps {
  count: number;
  /** What its fields hold. */
  typed: Edit;
  setTyped: (typed: Edit) => void;
  apply: () => Promise<void>;
  merge: () => Promise<void>;
  clear: () => void;
}

/** A field that is left empty changes nothing. */
const editOf = (form: HTMLFormElement): Edit =>
  Object.fromEntries([...new FormData(form)].filter(([, value]) => value));

export function BulkBar({ count, typed, setTyped, apply, merge, clear }: BulkBarProps): ReactNode {
  const ready = Object.keys(typed).length > 0;
  return (
    <Form
      className={clsx("floating", styles.bulk)}
      aria-label="Change the selected findings"
      autoComplete="off"
      onChange={({ currentTarget }) => setTyped(editOf(currentTarget))}
      send={() => ready && apply()}
    >
      <strong>{count} selected</strong>
      <Select aria-label="Review" name="review" defaultValue={typed.review}>
        <option value="">Keep the review</option>
        {REVIEWS.map((review) => (
          <option key={review} value={review}>
            {REVIEW_LOOKS[review].label}
          </option>
        ))}
      </Select>
      <Input aria-label="Reason" placeholder="Reason" name="reason" defaultValue={typed.reason ?? ""} />
      <Input
        aria-label="Assignee"
        placeholder="Assignee"
        size={12}
        name="assignee"
        defaultValue={typed.assignee ?? ""}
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
