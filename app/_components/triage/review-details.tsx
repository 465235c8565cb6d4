"use client";

import { ExternalLink } from "lucide-react";
import type { ReactNode } from "react";
import type { FindingItem } from "@/app/_server/domains/findings/list";
import { submitOnControlEnter } from "./comment-form";
import { Button } from "../ui/button";
import { Form, Input, TextArea } from "../ui/fields";
import { Row } from "../ui/layout";
import { draftOf } from "./drafts";
import { useTriage } from "./triage";
import styles from "./triage.module.css";

type Name = "reason" | "assignee" | "trackerUrl";

export function ReviewDetails({ finding, mergedIds }: { finding: FindingItem; mergedIds: string[] }): ReactNode {
  const { edit, viewer, drafts } = useTriage();
  const { value: draft, isOwn, set } = draftOf(drafts, [finding.id, ...mergedIds], "details");
  const version = (isOwn ? draft?.version : undefined) ?? finding.version;
  const bind = (name: Name) => ({
    value: draft?.fields[name] ?? finding[name] ?? "",
    onChange: ({ target }: { target: { value: string } }) =>
      set(() => ({ version, fields: { ...draft?.fields, [name]: target.value } })),
  });

  async function submit() {
    if (!draft) return;
    const fields = Object.fromEntries(Object.entries(draft.fields).map(([name, text]) => [name, text.trim() || null]));
    const saved = await edit([{ id: finding.id, version }], fields);
    // After a refusal the text stays. Its writer has now been told, and may save it over the newer version.
    set((now) => (saved && JSON.stringify(now) === JSON.stringify(draft) ? undefined : now && { fields: now.fields }));
  }

  return (
    <Form className="rows" send={submit}>
      <TextArea
        label="Reason"
        rows={2}
        onKeyDown={submitOnControlEnter}
        aria-keyshortcuts="r"
        placeholder="Why this review?"
        {...bind("reason")}
      />
      <Input label="Assignee" list="viewer-name" placeholder="Nobody" {...bind("assignee")} />
      <datalist id="viewer-name">
        <option value={viewer} />
      </datalist>
      <Input label="Tracker or upstream bug" inputMode="url" placeholder="https://" {...bind("trackerUrl")} />
      {finding.trackerUrl && (
        <a className={`with-icon ${styles.tracker}`} href={finding.trackerUrl} target="_blank" rel="noreferrer">
          <ExternalLink />
          <span className="truncate">{finding.trackerUrl.replace(/^https?:\/\//i, "")}</span>
        </a>
      )}
      {draft && (
        <Row>
          <Button type="submit" variant="primary">
            Save
          </Button>
          <Button onClick={() => set(() => undefined)}>Discard</Button>
        </Row>
      )}
    </Form>
  );
}
