"use client";

import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { ChangeEvent, ReactNode } from "react";
import type { ImportOutcome } from "@/app/_server/domains/suppressions/files";
import { importRulesAction } from "./actions";
import { plural } from "../format";
import { Failure, Notice } from "../ui/notice";
import { Notes } from "./notes";
import styles from "./suppressions.module.css";
import { useChange } from "../ui/use-change";

/** Just under what Next lets an action take. */
const MAX_BYTES = 900_000;

export function ImportRules({ slug }: { slug: string }): ReactNode {
  const { value: outcome, error, busy, start } = useChange<ImportOutcome>();

  function choose({ target }: ChangeEvent<HTMLInputElement>) {
    const [file] = target.files ?? [];
    if (!file) return;
    start(async () => {
      if (file.size > MAX_BYTES) return { error: "It is too large for this page: use raceboard suppressions import." };
      const text = legacyHookDecode(await file.arrayBuffer());
      // Lets the same file be chosen again once it is put right.
      target.value = "";
      return importRulesAction(slug, text);
    });
  }

  return (
    <>
      <p className="muted">A suppression file of compute-sanitizer (XML), ThreadSanitizer or Raceboard.</p>
      <input type="file" className={styles.file} aria-label="Suppression file" disabled={busy} onChange={choose} />
      <Failure title="Nothing was imported" error={error} />
      {outcome && (
        <Notice
          tone={outcome.notes.length > 0 ? "warning" : "success"}
          title={`Added ${plural(outcome.added, "rule")}`}
        >
          {outcome.known > 0 && <p>The board had {outcome.known} already.</p>}
          <Notes notes={outcome.notes} />
        </Notice>
      )}
    </>
  );
}
