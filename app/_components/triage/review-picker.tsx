"use client";

import { type ReactNode, useOptimistic, useTransition } from "react";
import type { FindingItem } from "@/app/_server/domains/findings/list";
import { type Review, REVIEWS } from "@/core/schema/vocabulary";
import { useTriage } from "./triage";
import { Badge } from "../ui/badge";
import { REVIEW_LOOKS } from "../labels/badges";
import styles from "./review-picker.module.css";

const MEANINGS: Record<Review, string> = {
  unreviewed: "Nobody has decided yet.",
  confirmed: "A real bug, to be fixed.",
  "false-positive": "The tool is wrong. It fails no job.",
  intended: "The code is meant to do this. It fails no job.",
  upstream: "The bug is in a dependency. It fails no job.",
};

interface ReviewPickerProps {
  finding: FindingItem;
  /** Who made the saved review, and when. */
  children: ReactNode;
}

export function ReviewPicker({ finding, children }: ReviewPickerProps): ReactNode {
  const [shown, setShown] = useOptimistic(finding.review);
  const [saving, startTransition] = useTransition();
  const { edit } = useTriage();
  const choose = (next: Review) =>
    startTransition(async () => {
      setShown(next);
      await edit([finding], { review: next });
    });

  return (
    <>
      <div className={`options ${styles.reviews}`} role="radiogroup" aria-label="Review">
        {REVIEWS.map((each) => (
          <label key={each}>
            <Badge {...REVIEW_LOOKS[each]} quiet>
              {REVIEW_LOOKS[each].label}
            </Badge>
            <input type="radio" name="review" checked={each === shown} onChange={() => choose(each)} />
          </label>
        ))}
      </div>
      <p className="caption" role="status">
        {MEANINGS[shown]}
        <br />
        {saving ? "Saving…" : children}
      </p>
    </>
  );
}
