"use client";

import { ExternalLink } from "lucide-react";
import { type ReactNode, type SyntheticEvent, useState } from "react";
import type { FindingItem } from "@/app/_server/domains/findings/list";
import { submitOnControlEnter } from "../findings/comment-form";
import { Button } from "../ui/button";
import { Field, Input, TextArea } from "../ui/fields";
import { Column, Row } from "../ui/layout";
import { useTriage } from "./triage";
import styles from "./triage.module.css";

type Name = "reason" | "assignee" | "trackerUrl";

/** What is typed and not yet saved, with the version that the typing began on. */
interface Draft {
  fields: Partial<Record<Name, string>>;
  version?: number;
}

export function ReviewDetails({ finding }: { finding: FindingItem }): ReactNode {
  const { edit, viewer } = useTriage();
  const [draft, setDraft] = useState<Draft | null>(null);
  const bind = (name: Name) => ({
    value: draft?.fields[name] ?? finding[name] ?? "",
    onChange: ({ target }: { target: { value: string } }) =>
      setDraft({ version: draft?.version ?? finding.version, fields: { ...draft?.fields, [name]: target.value } }),
  });

  async function submit(event: SyntheticEvent) {
    event.preventDefault();
    if (!draft) return;
    const fields = Object.fromEntries(Object.entries(draft.fields).map(([name, text]) => [name, text.trim() || null]));
    const saved = await edit([{ id: finding.id, version: draft.version ?? finding.version }], fields);
    // After a refusal the text stays. Its writer has now been told, and may save it over the newer version.
    setDraft((now) => (saved && now === draft ? null : now && { fields: now.fields }));
  }

  return (
    <form onSubmit={(event) => void submit(event)}>
      <Column tight>
        <Field label="Reason">
          <TextArea
            rows={2}
            onKeyDown={submitOnControlEnter}
            aria-keyshortcuts="r"
            placeholder="Why this review?"
            {...bind("reason")}
          />
        </Field>
        <Field label="Assignee">
          <Input list="viewer-name" placeholder="Nobody" {...bind("assignee")} />
        </Field>
        <datalist id="viewer-name">
          <option value={viewer} />
        </datalist>
        <Field label="Tracker or upstream bug">
          <Input inputMode="url" placeholder="https://" {...bind("trackerUrl")} />
        </Field>
        {finding.trackerUrl && (
          <a className={styles.tracker} href={finding.trackerUrl} target="_blank" rel="noreferrer">
            <ExternalLink />
            <span className="truncate">{finding.trackerUrl.replace(/^https?:\/\//i, "")}</span>
          </a>
        )}
        {draft && (
          <Row>
            <Button type="submit" variant="primary">
              Save
            </Button>
            <Button onClick={() => setDraft(null)}>Discard</Button>
          </Row>
        )}
      </Column>
    </form>
  );
}
