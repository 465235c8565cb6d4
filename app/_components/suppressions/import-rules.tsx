"use client";

import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { ReactNode } from "react";
import type { ImportOutcome } from "@/app/_server/domains/suppressions/files";
import { importRulesAction } from "./actions";
import { plural } from "../format";
import { Failure, Notice } from "../ui/notice";
import { Notes } from "./notes";
import { FileButton } from "../ui/file-button";
import { useChange } from "../ui/use-change";

/** Just under what Next lets an action take. */
const MAX_BYTES = 900_000;

export function ImportRules({ slug }: { slug: string }): ReactNode {
  const { value: outcome, error, busy, start } = useChange<ImportOutcome>();

  function choose([file]: File[]) {
    if (!file) return;
    start(async () => {
      if (file.size > MAX_BYTES) return { error: "It is too large for this page: use raceboard suppressions import." };
      return importRulesAction(slug, legacyHookDecode(await file.arrayBuffer()));
    });
  }

  return (
    <>
      <p className="muted">A suppression file of compute-sanitizer (XML), ThreadSanitizer or Raceboard.</p>
      <FileButton aria-label="Suppression file" disabled={busy} onChoose={choose}>
        Choose a file
      </FileButton>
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
