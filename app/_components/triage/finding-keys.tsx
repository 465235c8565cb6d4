"use client";

import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import type { FindingRef } from "@/app/_server/domains/review/edit";
import { focusOn, REVIEW_KEYS, type Shortcut, Shortcuts } from "./shortcuts";
import { listPath, neighbourPath } from "./trail";
import { useTriage } from "./triage";

export function FindingKeys({ finding }: { finding: FindingRef }): ReactNode {
  const { slug, viewer, edit, undo } = useTriage();
  const router = useRouter();

  const shortcuts: Shortcut[] = [
    ["j", "Next finding of the list", () => router.push(neighbourPath(slug, finding.id, 1))],
    ["k", "Previous finding of the list", () => router.push(neighbourPath(slug, finding.id, -1))],
    ["u", "Back to the list, with its filters", () => router.push(listPath(slug))],
    ...REVIEW_KEYS.map(({ key, does, review }): Shortcut => [key, does, () => edit([finding], { review })]),
    ["a", "Assign to me", () => edit([finding], { assignee: viewer })],
    ["r", "Write the reason", () => focusOn('[aria-keyshortcuts="r"]')],
    ["c", "Write a comment", () => focusOn('[aria-keyshortcuts="c"]')],
    ["z", "Undo", undo],
  ];
  return <Shortcuts page="finding" shortcuts={shortcuts} />;
}
